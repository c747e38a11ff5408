#include "cpu/vector/lane_steps.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "cpu/vector/targets.hpp"
#include "ir/program.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/lane_steps.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include "cpu/vector/lanes-inl.hpp"

// Passes use no more than 256 bits, so one build serves AVX2 and AVX-512.
#undef BORROWS_AVX2
#define BORROWS_AVX2 (HWY_TARGET == HWY_AVX3 && (HWY_TARGETS & HWY_AVX2) != 0)
#if BORROWS_AVX2
namespace upsweep::cpu::N_AVX2 {
namespace {
// NOLINTNEXTLINE(readability-redundant-declaration): where AVX2 is the baseline, Highway builds it last
void find_lane_steps(ir::Op op, ir::Type type, bool is_inclusive, LaneSteps& steps);
}  // namespace
}  // namespace upsweep::cpu::N_AVX2
#endif

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

void find_lane_steps(Op /*op*/, ir::Type /*type*/, bool /*is_inclusive*/, LaneSteps& /*steps*/) {}

#elif BORROWS_AVX2

using N_AVX2::find_lane_steps;

#else

using ir::Kind;

/// Reorders a window so that its pages take turns, two lines at a time. A core reads fastest from several at once.
HWY_INLINE const std::byte* across_pages(const std::byte* address) {
  constexpr std::size_t kPage = 4096;
  constexpr std::size_t kPair = 128;
  constexpr std::size_t kPages = kPrefetchWindow / kPage;
  const std::size_t pair = reinterpret_cast<std::uintptr_t>(address) % kPrefetchWindow / kPair;
  return address - pair * kPair + pair % kPages * kPage + pair / kPages * kPair;
}

/// Moves `Lines` cache lines each way. It may prefetch a little too far, and leave fewer than that unwritten.
template <std::size_t Lines, bool Writes>
HWY_INLINE void pump(Traffic& traffic) {
  constexpr std::size_t kBytes = 64 * Lines;
  if (traffic.ahead < traffic.ahead_end) {
    const std::byte* const lines = Writes ? traffic.ahead : across_pages(traffic.ahead);
    for (std::size_t at = 0; at < kBytes; at += 64) __builtin_prefetch(lines + at, 0, 2);
    traffic.ahead += kBytes;
  }
  if (Writes && traffic.to_end - traffic.to >= std::ptrdiff_t{kBytes}) {
    const LaneTag<float> d;
    const auto* const from = reinterpret_cast<const float*>(traffic.from);
    auto* const to = reinterpret_cast<float*>(traffic.to);
    for (std::size_t at = 0; at < kBytes / 4; at += hn::Lanes(d)) hn::Stream(hn::LoadU(d, from + at), d, to + at);
    traffic.from += kBytes;
    traffic.to += kBytes;
  }
}

/// One vector's worth of lines, from front to back. A reduce is a scan whose prefixes go unused.
template <Op Code, class T, Kind Which, class Lanes>
struct Walk {
  using V = hn::Vec<LaneTag<T> >;
  static constexpr unsigned kUnrolled = 4;

  Lanes lanes;
  Traffic& traffic;
  V before;  // the prefix so far
  V shown;   // the same, but for the seed at the start
  bool is_half_pace;

  HWY_INLINE void keep_pace() {
    if (is_half_pace) {
      pump<1, true>(traffic);
    } else {
      pump<2, ir::stores_each_item(Which)>(traffic);
    }
  }

  static HWY_INLINE V total_of(const Quad<T>& items) {
    return combine<Code>(combine<Code>(items[0], items[1]), combine<Code>(items[2], items[3]));
  }

  /// The results for four items, of which the last leads to `after`.
  [[nodiscard]] HWY_INLINE Quad<T> results(const Quad<T>& items, V after) const {
    const V one = combine<Code>(before, items[0]);
    const V two = combine<Code>(before, combine<Code>(items[0], items[1]));
    const V three = combine<Code>(two, items[2]);
    return ir::is_exclusive(Which) ? Quad<T>{shown, one, two, three} : Quad<T>{one, two, three, after};
  }

  /// Takes a block of 2^Height items. The prefix after it depends on the larger blocks that it may end, so the caller
  /// works that out from its total.
  template <unsigned Height, class After>
  HWY_INLINE void block(std::size_t at, const After& after_total) {
    if constexpr (Height == 2) {
      const Quad<T> items = lanes.load(at);
      const V after = after_total(total_of(items));
      if constexpr (ir::stores_each_item(Which)) lanes.store(at, results(items, after));
      before = shown = after;
      keep_pace();
    } else {
      V left;
      block<Height - 1>(at, [&, start = before](V total) HWY_ATTR { return combine<Code>(start, left = total); });
      block<Height - 1>(at + (1 << (Height - 1)),
                        [&](V total) HWY_ATTR { return after_total(combine<Code>(left, total)); });
    }
  }

  /// Takes the block that one binary digit of the length stands for.
  template <unsigned Height>
  HWY_INLINE void digit(std::size_t length) {
    if ((length >> Height & 1) == 0) return;
    block<Height>(length >> (Height + 1) << (Height + 1),
                  [start = before](V total) HWY_ATTR { return combine<Code>(start, total); });
  }

  /// Returns the prefix of all the items.
  HWY_INLINE V run(std::size_t length) {
    // The blocks so far, as in a TotalStack, and the prefix before each.
    Uninitialised<V, 16> totals;
    Uninitialised<V, 16> starts;
    for (std::size_t done = 0, depth = 0; done < length >> kUnrolled; ++done, ++depth) {
      starts[depth] = before;
      block<kUnrolled>(done << kUnrolled, [&](V total) HWY_ATTR {
        for (std::size_t digits = done; digits % 2 == 1; digits /= 2) total = combine<Code>(totals[--depth], total);
        totals[depth] = total;
        return combine<Code>(starts[depth], total);
      });
    }
    digit<3>(length);
    digit<2>(length);
    return length % 4 == 0 ? before : few(length - length % 4, length % 4);
  }

  /// Takes up to four items that merge with no block before them, and returns the prefix after them.
  HWY_INLINE V few(std::size_t at, std::size_t count) {
    const Quad<T> items = lanes.load(at, count);
    const Quad<T> quad = results(items, combine<Code>(before, total_of(items)));
    if constexpr (ir::stores_each_item(Which)) lanes.store(at, quad, count);
    keep_pace();
    if (count <= 2) return count == 1 ? quad[0] : quad[1];
    return count == 3 ? quad[2] : quad[3];
  }
};

template <Op Code, class T>
struct Passes {
  using D = LaneTag<T>;
  static constexpr std::size_t kLanes = hn::MaxLanes(D());

  /// The shortest rows have a loop of their own, which has registers enough for all that it needs.
  template <Kind Which, bool IsShort>
  [[gnu::flatten, gnu::noinline]] static void rows(const Pass pass, Traffic& shared) {
    Traffic traffic = shared;
    const auto start = hn::Set(D(), *static_cast<const T*>(pass.start));
    const auto first = hn::Set(D(), *static_cast<const T*>(pass.first));
    auto* const results = static_cast<T*>(pass.results);
    for (std::size_t row = 0; row < pass.blocks; row += kLanes) {
      const std::size_t at = row * pass.length;
      const RowLanes<T> lanes(static_cast<const T*>(pass.items) + at,
                              !ir::stores_each_item(Which) ? nullptr : results + at, pass.length);
      using RowWalk = Walk<Code, T, Which, RowLanes<T> >;
      RowWalk walk{lanes, traffic, start, first, false};
      const auto total = IsShort ? walk.few(0, pass.length) : walk.run(pass.length);
      // Mends what the rows' ends have spilt into.
      if (ir::stores_each_item(Which) && !IsShort && pass.length % 4 != 0)
        RowWalk{lanes, traffic, start, first, false}.few(0, 4);
      if constexpr (!ir::stores_each_item(Which)) hn::StoreU(total, D(), results + row);
    }
    shared = traffic;
  }

  /// Lanes that the stride does not fill spill into the next row, which is written later.
  template <Kind Which>
  [[gnu::flatten, gnu::noinline]] static void columns(const Pass pass, Traffic& shared) {
    Traffic traffic = shared;
    auto* const results = static_cast<T*>(pass.results);
    const std::size_t last = pass.stride - std::min(pass.stride, kLanes);
    for (std::size_t block = 0; block < pass.blocks; ++block) {
      for (std::size_t next = 0; next < pass.stride; next += kLanes) {
        const std::size_t column = std::min(next, last);
        const std::size_t at = block * pass.length * pass.stride + column;
        Walk<Code, T, Which, ColumnLanes<T> > walk{{static_cast<const T*>(pass.items) + at,
                                                    !ir::stores_each_item(Which) ? nullptr : results + at, pass.stride},
                                                   traffic,
                                                   hn::LoadU(D(), static_cast<const T*>(pass.start) + column),
                                                   hn::LoadU(D(), static_cast<const T*>(pass.first) + column),
                                                   pass.is_half_pace};
        const auto total = walk.run(pass.length);
        if constexpr (!ir::stores_each_item(Which)) hn::StoreU(total, D(), results + block * pass.stride + column);
      }
    }
    shared = traffic;
  }

  template <Kind Which>
  static void step(const Pass& pass, Traffic& traffic) {
    if (pass.stride != 1) {
      columns<Which>(pass, traffic);
    } else {
      (pass.length <= 4 ? rows<Which, true> : rows<Which, false>)(pass, traffic);
    }
  }

  static LaneSteps steps(bool is_inclusive) {
    if constexpr (sizeof(T) >= 4) {
      return {&step<Kind::reduce>, is_inclusive ? &step<Kind::inclusive_scan> : &step<Kind::exclusive_scan>};
    } else {
      return {};
    }
  }
};

void find_lane_steps(Op op, ir::Type type, bool is_inclusive, LaneSteps& steps) {
  steps = steps_for<LaneSteps, Passes>(op, type, is_inclusive);
}

#endif

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_lane_steps);

LaneSteps lane_steps(ir::Op op, ir::Type type, bool is_inclusive) {
  LaneSteps steps;
  HWY_DYNAMIC_DISPATCH(find_lane_steps)(op, type, is_inclusive, steps);
  return steps;
}

}  // namespace upsweep::cpu
#endif
