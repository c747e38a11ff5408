#include "cpu/vector/ragged_steps.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "cpu/vector/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/ragged_steps.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include "cpu/vector/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

template <class Offset>
bool cut(const void* array, std::uint64_t origin, std::uint32_t unloaded, const Ragged& segments) {
  const auto* const offsets = static_cast<const Offset*>(array);
  std::uint32_t* const starts = segments.starts;
  std::uint32_t* const lengths = segments.lengths;
  const std::size_t count = segments.count;
  Offset falls = 0;
#pragma omp simd reduction(| : falls)
  for (std::size_t s = 0; s < count; ++s) {
    falls |= std::max(offsets[s], offsets[s + 1]) ^ offsets[s + 1];
    starts[s] = static_cast<std::uint32_t>(offsets[s]) - static_cast<std::uint32_t>(origin);
    const auto length = static_cast<std::uint32_t>(offsets[s + 1] - offsets[s]);
    lengths[s] = std::max(length, unloaded) - unloaded;
  }
  return falls == 0;
}

CutStep find_cut(std::size_t offset_bytes) { return offset_bytes == 4 ? &cut<std::uint32_t> : &cut<std::uint64_t>; }

#if HWY_TARGET != HWY_SCALAR
std::size_t find_long(const Ragged& segments, std::uint32_t least, std::uint32_t* list, std::uint32_t& longest) {
  const std::uint32_t* const lengths = segments.lengths;
  const std::size_t count = segments.count;
  std::uint32_t most = 0;
#pragma omp simd reduction(max : most)
  for (std::size_t s = 0; s < count; ++s) most = lengths[s] > most ? lengths[s] : most;
  longest = most;
  std::size_t found = 0;
  if (most < least) return 0;
#pragma GCC unroll 4
  for (std::uint32_t s = 0; s < count; ++s) {
    list[found] = s;
    found += lengths[s] >= least ? 1 : 0;
  }
  return found;
}

std::uint32_t list_groups(const Ragged& segments, std::span<const std::uint32_t> listed, std::uint32_t* groups,
                          const Ragged& above) {
  const hn::CappedTag<std::uint32_t, 8> d;
  const auto places = hn::Mul(hn::Iota(d, 0), hn::Set(d, kLaneItems));
  const Ragged from = segments;
  Ragged to = above;
  std::uint32_t count = 0;
  for (const std::uint32_t s : listed) {
    const std::uint32_t whole = from.lengths[s] < kLongSegment ? from.lengths[s] / kLaneItems : 0;
    // Writing more than the segment has spares a branch.
    std::uint32_t g = 0;
    do {
      hn::StoreU(hn::Add(places, hn::Set(d, from.starts[s] + g * kLaneItems)), d, groups + count + g);
    } while ((g += static_cast<std::uint32_t>(hn::Lanes(d))) < whole);
    *to.starts++ = count;
    count += * to.lengths++ = whole;
  }
  return count;
}

class Prefetcher {
 public:
  Prefetcher(Ahead ahead, std::size_t turns)
      : next_(ahead.data()), lines_(ahead.size() / 64 / (turns + 1) + (ahead.empty() ? 0 : 1)) {}

  HWY_INLINE void take_turn() {
    for (std::size_t line = 0; line < lines_; ++line, next_ += 64) __builtin_prefetch(next_, 0, 2);
  }

 private:
  const std::byte* next_;
  std::size_t lines_;
};

template <Op Code, class T>
struct Segments {
  using D = LaneTag<T>;
  using V = hn::Vec<D>;
  using Counts = hn::CappedTag<std::uint32_t, hn::MaxLanes(D())>;
  using Rows = RowLanes<T, const std::uint32_t*>;
  static constexpr std::size_t kLanes = hn::MaxLanes(D());

  static RaggedSteps steps() {
    if constexpr (sizeof(T) >= 4) {
      return {&find_long, &reduce, &scan, &list_groups, &totals, &scan_groups};
    } else {
      return {};
    }
  }

  template <std::size_t Items>
  static HWY_INLINE void load(const Rows& rows, V* x) {
    if constexpr (Items > 4) load<Items - 4>(rows, x);
    const Quad<T> quad = rows.load(Items - 4);
    x[Items - 4] = quad[0];
    x[Items - 3] = quad[1];
    x[Items - 2] = quad[2];
    x[Items - 1] = quad[3];
  }

  /// From the last positions to the first, so that what spills from one segment never lands on another's results.
  template <std::size_t Items>
  static HWY_INLINE void store(const Rows& rows, const V* x) {
    rows.store(Items - 4, {x[Items - 4], x[Items - 3], x[Items - 2], x[Items - 1]});
    if constexpr (Items > 4) store<Items - 4>(rows, x);
  }

  /// Of so many items from each of the starts.
  template <std::size_t Items>
  static HWY_INLINE V total_at(const T* items, const std::uint32_t* starts) {
    if constexpr (Items == 4) {
      const Quad<T> x = Rows(items, nullptr, starts).load(0);
      return combine<Code>(combine<Code>(x[0], x[1]), combine<Code>(x[2], x[3]));
    } else {
      return combine<Code>(total_at<Items / 2>(items, starts), total_at<Items / 2>(items + Items / 2, starts));
    }
  }

  /// The same for a power of two, from kLaneItems on.
  static V total_at(const T* items, const std::uint32_t* starts, std::uint32_t count) {
    if (count == kLaneItems) return total_at<kLaneItems>(items, starts);
    return combine<Code>(total_at(items, starts, count / 2), total_at(items + count / 2, starts, count / 2));
  }

  static HWY_INLINE auto are_zero(hn::Vec<Counts> counts) {
    if constexpr (sizeof(T) == 4) {
      return hn::RebindMask(D(), hn::Eq(counts, hn::Zero(Counts())));
    } else {
      const hn::Rebind<std::uint64_t, D> wide;
      return hn::RebindMask(D(), hn::Eq(hn::PromoteTo(wide, counts), hn::Zero(wide)));
    }
  }

  template <std::size_t Items>
  static HWY_INLINE V total(const V* x) {
    if constexpr (Items == 1) {
      return *x;
    } else {
      return combine<Code>(total<Items / 2>(x), total<Items / 2>(x + Items / 2));
    }
  }

  static HWY_INLINE hn::Vec<Counts> part(hn::Vec<Counts> lengths, std::uint32_t bits) {
    return hn::And(lengths, hn::Set(Counts(), bits));
  }

  /// Folds in a block for each bit of the lengths from `Block` down. Lanes that have one then move on past it.
  template <std::size_t Block>
  static HWY_INLINE V fold(V prefix, V* x, hn::Vec<Counts> lengths) {
    const auto lacks = are_zero(part(lengths, Block));
    prefix = hn::IfThenElse(lacks, prefix, combine<Code>(prefix, total<Block>(x)));
    if constexpr (Block == 1) {
      return prefix;
    } else {
#pragma GCC unroll 8
      for (std::size_t i = 0; i + 1 < Block; ++i) x[i] = hn::IfThenElse(lacks, x[i], x[Block + i]);
      return fold<Block / 2>(prefix, x, lengths);
    }
  }

  /// Folds in the blocks that these bits of the lengths stand for, of kLaneItems or more, and moves the starts past
  /// them.
  static void reduce_groups(const T* items, const Ragged segments, std::uint32_t bits, T* prefixes, Prefetcher& ahead) {
    const Counts counts;
    for (std::uint32_t bit = 0; bits != 0; bits -= bit) {
      bit = std::bit_floor(bits);
      for (std::size_t s = 0; s < segments.count; s += kLanes) {
        ahead.take_turn();
        const auto block = part(hn::LoadU(counts, segments.lengths + s), bit);
        const auto lacks = hn::Eq(block, hn::Zero(counts));
        if (hn::AllTrue(counts, lacks)) continue;
        // A lane with no such block reads the array's first items, of which there are then enough.
        const auto places = hn::LoadU(counts, segments.starts + s);
        hn::StoreU(hn::IfThenZeroElse(lacks, places), counts, segments.starts + s);
        const V more = total_at(items, segments.starts + s, bit);
        const V prefix = hn::LoadU(D(), prefixes + s);
        hn::StoreU(hn::IfThenElse(are_zero(block), prefix, combine<Code>(prefix, more)), D(), prefixes + s);
        hn::StoreU(hn::Add(places, block), counts, segments.starts + s);
      }
    }
  }

  /// Folds in the rest. That is fewer than `Items`, or if it `MayFill`, as many.
  template <std::size_t Items, bool MayFill>
  static void reduce_rest(const T* items, const Ragged segments, T* prefixes, Prefetcher ahead) {
    for (std::size_t s = 0; s < segments.count; s += kLanes) {
      ahead.take_turn();
      const auto lengths = hn::LoadU(Counts(), segments.lengths + s);
      Uninitialised<V, Items> x;
      load<Items>({items, nullptr, segments.starts + s}, x);
      V prefix = hn::LoadU(D(), prefixes + s);
      if constexpr (MayFill)
        prefix = hn::IfThenElse(are_zero(part(lengths, Items)), prefix, combine<Code>(prefix, total<Items>(x)));
      hn::StoreU(fold<Items / 2>(prefix, x, lengths), D(), prefixes + s);
    }
  }

  static void reduce(const void* array, const Ragged& ragged, std::span<const std::uint32_t> listed, const void* begun,
                     const void* start, const void* seed, void* out, Ahead ahead) {
    const auto* const items = static_cast<const T*>(array);
    auto* const prefixes = static_cast<T*>(out);
    const Ragged segments = ragged;
    const Counts counts;
    const V from = hn::Set(D(), *static_cast<const T*>(start));
    const V of_none = hn::Set(D(), *static_cast<const T*>(seed));
    for (std::size_t s = 0; s < segments.count; s += kLanes)
      hn::StoreU(hn::IfThenElse(are_zero(hn::LoadU(counts, segments.lengths + s)), of_none, from), D(), prefixes + s);
    for (std::size_t l = 0; l < listed.size(); ++l) {
      const std::uint32_t s = listed[l];
      prefixes[s] = static_cast<const T*>(begun)[l];
      segments.starts[s] += segments.lengths[s] / kLaneItems * kLaneItems;
      segments.lengths[s] %= kLaneItems;
    }
    std::uint32_t bits = 0;
    std::uint32_t rest = 0;
#pragma omp simd reduction(| : bits) reduction(max : rest)
    for (std::size_t s = 0; s < segments.count; ++s) {
      bits |= segments.lengths[s] / kLaneItems * kLaneItems;
      rest = segments.lengths[s] % kLaneItems > rest ? segments.lengths[s] % kLaneItems : rest;
    }
    Prefetcher prefetcher(ahead, (hwy::PopCount(bits) + (rest != 0 ? 1 : 0)) * segments.count / kLanes);
    reduce_groups(items, segments, bits, prefixes, prefetcher);
    if (rest == 0) return;
    auto step = rest <= 8 ? &reduce_rest<8, true> : &reduce_rest<kLaneItems, false>;
    if (rest <= 4) step = &reduce_rest<4, true>;
    step(items, segments, prefixes, prefetcher);
  }

  /// Turns all the items but the last into their prefixes, and returns their total.
  template <std::size_t Items>
  static HWY_INLINE V sweep(V before, V* x) {
    if constexpr (Items == 1) {
      return *x;
    } else {
      const V left = sweep<Items / 2>(before, x);
      x[Items / 2 - 1] = combine<Code>(before, left);
      return combine<Code>(left, sweep<Items / 2>(x[Items / 2 - 1], x + Items / 2));
    }
  }

  /// `last(total)` gives the last prefix.
  template <std::size_t Items, class Last>
  static HWY_INLINE void scan_lanes(const T* items, const std::uint32_t* first_start, V before, const Last& last,
                                    T* out) {
    // The stores could otherwise change the starts, for all that the compiler knows.
    std::array<std::uint32_t, kLanes> starts;
    std::copy_n(first_start, kLanes, starts.begin());
    const Rows rows(items, out, starts.data());
    Uninitialised<V, Items> x;
    load<Items>(rows, x);
    x[Items - 1] = last(sweep<Items>(before, x));
    store<Items>(rows, x);
  }

  template <std::size_t Items>
  static void scan_up_to(const T* items, const Ragged segments, V start, T* out, Prefetcher ahead) {
    const auto last = [&](V all) HWY_ATTR { return combine<Code>(start, all); };
    for (std::size_t s = 0; s < segments.count; s += kLanes) {
      ahead.take_turn();
      scan_lanes<Items>(items, segments.starts + s, start, last, out);
    }
  }

  static void totals(const void* items, std::span<const std::uint32_t> groups, void* out) {
    for (std::size_t g = 0; g < groups.size(); g += kLanes)
      hn::StoreU(total_at<kLaneItems>(static_cast<const T*>(items), groups.data() + g), D(), static_cast<T*>(out) + g);
  }

  static void scan_groups(const void* items, std::span<const std::uint32_t> groups, const void* prefixes, void* out) {
    for (std::size_t g = 0; g < groups.size(); g += kLanes) {
      const T* const before = static_cast<const T*>(prefixes) + g;
      const auto last = [&](V /*all*/) HWY_ATTR { return hn::LoadU(D(), before + 1); };
      scan_lanes<kLaneItems>(static_cast<const T*>(items), groups.data() + g, hn::LoadU(D(), before), last,
                             static_cast<T*>(out));
    }
  }

  static void scan(const void* items, const Ragged& segments, std::uint32_t longest, const void* start, void* out,
                   Ahead ahead) {
    auto step = longest <= 8 ? &scan_up_to<8> : &scan_up_to<kLaneItems>;
    if (longest <= 4) step = &scan_up_to<4>;
    step(static_cast<const T*>(items), segments, hn::Set(D(), *static_cast<const T*>(start)), static_cast<T*>(out),
         Prefetcher(ahead, segments.count / kLanes));
  }
};

void find_ragged(Op op, ir::Type type, RaggedSteps& steps) { steps = steps_for<RaggedSteps, Segments>(op, type); }
#else
void find_ragged(Op /*op*/, ir::Type /*type*/, RaggedSteps& /*steps*/) {}
#endif

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_ragged);
HWY_EXPORT(find_cut);

RaggedSteps ragged_steps(ir::Op op, ir::Type type) {
  RaggedSteps steps;
  HWY_DYNAMIC_DISPATCH(find_ragged)(op, type, steps);
  return steps;
}

CutStep cut_step(std::size_t offset_bytes) { return HWY_DYNAMIC_DISPATCH(find_cut)(offset_bytes); }

}  // namespace upsweep::cpu
#endif
