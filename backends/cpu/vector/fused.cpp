#include "cpu/vector/fused.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <type_traits>
#include <utility>

#include "cpu/vector/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector/fused.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include "cpu/vector/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR

void find_fused(Op /*op*/, ir::Type /*type*/, bool /*is_inclusive*/, FusedSteps& /*steps*/) {}

#else

/// Parts two vectors into the left and right operands of one level of the tree, and joins them again.
///
/// Moving single lanes across a vector is slow on many processors. So the low levels pair lanes within each 128 bits,
/// and the next ones pair whole 128 bits. The totals are out of order in between, and in order after log2(lanes)
/// levels.
template <class T, class V, unsigned Height>
struct Pairing {
  static constexpr std::size_t kLanes = sizeof(V) / sizeof(T);
  static constexpr std::size_t kNear = std::min(16 / sizeof(T), kLanes);
  static constexpr unsigned kCycle = std::countr_zero(kLanes);
  static constexpr bool kMayDisorder = Height <= kFusedLevels / kCycle * kCycle;
  static constexpr bool kIsLow = (std::size_t{1} << (Height - 1) % kCycle) < kNear;
  /// Units of this many lanes are paired, within groups of that many.
  static constexpr std::size_t kUnit = kMayDisorder && !kIsLow ? kNear : 1;
  static constexpr std::size_t kGroup = kMayDisorder && kIsLow ? kNear : kLanes;

  static constexpr std::size_t parted_from(std::size_t side, std::size_t lane) {
    const std::size_t at = lane % kGroup;
    return at / (kGroup / 2) * kLanes + lane - at + (at % (kGroup / 2) / kUnit * 2 + side) * kUnit + at % kUnit;
  }

  static constexpr std::size_t joined_from(std::size_t half, std::size_t lane) {
    const std::size_t at = lane % kGroup;
    return at / kUnit % 2 * kLanes + lane - at + half * kGroup / 2 + at / kUnit / 2 * kUnit + at % kUnit;
  }

  /// Highway 1.0 has no general shuffle of two vectors. x86 has its best ones only for floats.
  template <auto Source, std::size_t Which, std::size_t... Lane>
  static HWY_INLINE V shuffle(V a, V b, std::index_sequence<Lane...> /*lanes*/) {
    using Item = std::conditional_t<sizeof(T) == 8, double, std::conditional_t<sizeof(T) == 4, float, T> >;
    using Plain [[gnu::vector_size(sizeof(V))]] = Item;
    return __builtin_bit_cast(
        V, __builtin_shufflevector(__builtin_bit_cast(Plain, a), __builtin_bit_cast(Plain, b), Source(Which, Lane)...));
  }

  template <std::size_t Side>
  static HWY_INLINE V part(V low, V high) {
    return shuffle<parted_from, Side>(low, high, std::make_index_sequence<kLanes>());
  }

  template <std::size_t Half>
  static HWY_INLINE V join(V left, V right) {
    return shuffle<joined_from, Half>(left, right, std::make_index_sequence<kLanes>());
  }
};

/// A tree whose nodes are vectors. A node at height h holds the totals of the blocks of 2^h items in 2^h vectors.
template <Op Code, class T>
struct VectorTree {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr std::size_t kLanes = hn::MaxLanes(D{});
  static constexpr std::size_t kLeaves = std::size_t{1} << kFusedLevels;
  /// The left operands of each node, numbered as in a binary heap.
  using Lefts = Uninitialised<V, kLeaves>;

  /// Asks for the line, if any, that starts at `item`, as far as the second-level cache.
  static HWY_INLINE void prefetch(const T* ahead, std::size_t item) {
    if (ahead != nullptr && item * sizeof(T) % 64 == 0) __builtin_prefetch(ahead + item, 0, 2);
  }

  template <unsigned Height, unsigned Node = 1>
  static HWY_INLINE V sweep_up(const T* items, Lefts& lefts, const T* ahead = nullptr) {
    if constexpr (Height == 0) {
      prefetch(ahead, (Node - kLeaves) * kLanes);
      const V leaf = hn::LoadU(D{}, items + (Node - kLeaves) * kLanes);
      std::atomic_signal_fence(std::memory_order_acq_rel);  // the processor's own prefetcher wants the loads in order
      return leaf;
    } else {
      const V low = sweep_up<Height - 1, 2 * Node>(items, lefts, ahead);
      const V high = sweep_up<Height - 1, 2 * Node + 1>(items, lefts, ahead);
      lefts[Node] = Pairing<T, V, Height>::template part<0>(low, high);
      return combine<Code>(lefts[Node], Pairing<T, V, Height>::template part<1>(low, high));
    }
  }

  /// `before` and `after` are the prefixes around the node's blocks. `leaf(position, before, after)` gets the items'.
  template <unsigned Height, unsigned Node = 1, class Leaf>
  static HWY_INLINE void sweep_down(V before, V after, const Lefts& lefts, const Leaf& leaf) {
    if constexpr (Height == 0) {
      leaf((Node - kLeaves) * kLanes, before, after);
    } else {
      using P = Pairing<T, V, Height>;
      const V middle = combine<Code>(before, lefts[Node]);
      sweep_down<Height - 1, 2 * Node>(P::template join<0>(before, middle), P::template join<0>(middle, after), lefts,
                                       leaf);
      sweep_down<Height - 1, 2 * Node + 1>(P::template join<1>(before, middle), P::template join<1>(middle, after),
                                           lefts, leaf);
    }
  }

  static constexpr std::size_t kGranule = kLanes << kFusedLevels;

  static HWY_INLINE void total_granule(const void* items, void* out, std::size_t at, const T* ahead) {
    Lefts lefts;
    hn::StoreU(sweep_up<kFusedLevels>(static_cast<const T*>(items) + at, lefts, ahead), D{},
               static_cast<T*>(out) + (at >> kFusedLevels));
  }

  [[gnu::nonnull]] static void totals(const void* items, void* out, std::size_t count, const void* ahead) {
    for (std::size_t at = 0; at < count; at += kGranule)
      total_granule(items, out, at, static_cast<const T*>(ahead) + at);
  }

  template <bool IsInclusive, bool IsStreamed>
  struct Writer {
    T* out;
    const T* ahead;

    HWY_INLINE void operator()(std::size_t item, V before, V after) const {
      prefetch(ahead, item);
      if constexpr (IsStreamed) {
        hn::Stream(IsInclusive ? after : before, D{}, out + item);
      } else {
        hn::StoreU(IsInclusive ? after : before, D{}, out + item);
      }
    }
  };

  template <bool IsInclusive, bool IsStreamed>
  static HWY_INLINE void scan_granule(const void* items, const void* coarse, void* fine, std::size_t at,
                                      const T* ahead) {
    const T* const around = static_cast<const T*>(coarse) + (at >> kFusedLevels);
    Lefts lefts;
    sweep_up<kFusedLevels>(static_cast<const T*>(items) + at, lefts);
    sweep_down<kFusedLevels>(hn::LoadU(D{}, around), hn::LoadU(D{}, around + 1), lefts,
                             Writer<IsInclusive, IsStreamed>{static_cast<T*>(fine) + at, ahead});
  }

  template <bool IsInclusive, bool IsStreamed>
  [[gnu::nonnull]] static void prefixes(const void* items, const void* coarse, void* fine, std::size_t count,
                                        const void* ahead) {
    for (std::size_t at = 0; at < count; at += kGranule)
      scan_granule<IsInclusive, IsStreamed>(items, coarse, fine, at, static_cast<const T*>(ahead) + at);
  }

  /// Visits each granule, taking turns among kStreams parts of the items.
  template <class Visit>
  static HWY_INLINE void in_streams(std::size_t count, const Visit& visit) {
    for (std::size_t at = 0; at < count / kStreams; at += kGranule) {
#pragma GCC unroll 1
      for (std::size_t stream = 0; stream < kStreams; ++stream)
        visit(at * kStreams + stream * kGranule, at + stream * (count / kStreams));
    }
  }

  /// What to prefetch for the granule at `at`. Past the end of its stream, that is the same stream of the next chunk.
  static HWY_INLINE const T* leading(const void* items, std::size_t count, std::size_t at, std::size_t lead) {
    const std::size_t ahead = at + lead / sizeof(T);
    const std::size_t stream = count / kStreams;
    return lead == 0 ? nullptr : static_cast<const T*>(items) + ahead + ((ahead ^ at) >= stream ? count - stream : 0);
  }

  static void chunk_totals(const void* items, void* out, std::size_t count, std::size_t lead) {
    in_streams(count, [&](std::size_t /*done*/, std::size_t at)
                          HWY_ATTR { total_granule(items, out, at, leading(items, count, at, lead)); });
  }

  template <bool IsInclusive, bool IsStreamed>
  static void overlapped(const void* items, const void* coarse, void* fine, std::size_t count, const void* next,
                         void* next_totals, std::size_t lead) {
    in_streams(count, [&](std::size_t done, std::size_t at) HWY_ATTR {
      total_granule(next, next_totals, at, nullptr);
      scan_granule<IsInclusive, IsStreamed>(items, coarse, fine, done, leading(next, count, at, lead));
    });
  }

  template <bool IsInclusive>
  static constexpr FusedSteps kSteps = {kGranule,
                                        &totals,
                                        &prefixes<false, false>,
                                        &prefixes<IsInclusive, false>,
                                        &prefixes<IsInclusive, true>,
                                        &chunk_totals,
                                        &overlapped<IsInclusive, false>,
                                        &overlapped<IsInclusive, true>,
                                        {},
                                        {}};

  static FusedSteps steps(bool is_inclusive) { return is_inclusive ? kSteps<true> : kSteps<false>; }
};

void find_fused(Op op, ir::Type type, bool is_inclusive, FusedSteps& steps) {
  steps = steps_for<FusedSteps, VectorTree>(op, type, is_inclusive);
}

#endif

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_fused);

FusedSteps fused_steps(ir::Op op, ir::Type type, bool is_inclusive) {
  FusedSteps steps;
  HWY_DYNAMIC_DISPATCH(find_fused)(op, type, is_inclusive, steps);
  if (steps.granule == 0) return steps;
  steps.lanes = lane_steps(op, type, is_inclusive);
  steps.strips = strip_steps(op, type);
  return steps;
}

}  // namespace upsweep::cpu
#endif
