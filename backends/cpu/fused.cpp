#include "cpu/fused.hpp"

#include <array>
#include <type_traits>

#include "cpu/targets.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/fused.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
//
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using ir::Op;

#if HWY_TARGET == HWY_SCALAR

void find_fused(Op /*op*/, ir::Type /*type*/, FusedSteps& /*steps*/) {}

#else

/// A tree whose nodes are vectors. A node at height h holds the totals of the blocks of 2^h items in 2^h vectors.
template <Op Code, class T>
struct VectorTree {
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr std::size_t kLanes = hn::MaxLanes(D{});
  /// The left operands of each node, numbered as in a binary heap.
  using Lefts = std::array<V, std::size_t{1} << kFusedLevels>;

  static HWY_INLINE V combine(V a, V b) {
    if constexpr (Code == Op::add) {
      return hn::Add(a, b);
    } else if constexpr (Code == Op::multiply) {
      return hn::Mul(a, b);
    } else if constexpr (std::is_integral_v<T>) {
      return Code == Op::min ? hn::Min(a, b) : hn::Max(a, b);
    } else {
      // The processor's own min and max treat NaN and the two zeros in other ways.
      const V unordered = hn::IfThenElse(hn::Eq(a, b), Code == Op::min ? hn::Or(a, b) : hn::And(a, b), hn::Add(a, b));
      return hn::IfThenElse(hn::Lt(a, b), Code == Op::min ? a : b,
                            hn::IfThenElse(hn::Lt(b, a), Code == Op::min ? b : a, unordered));
    }
  }

  template <unsigned Height, unsigned Node = 1>
  static HWY_INLINE V sweep_up(const T* items, Lefts& lefts) {
    if constexpr (Height == 0) {
      return hn::LoadU(D{}, items);
    } else {
      const V low = sweep_up<Height - 1, 2 * Node>(items, lefts);
      const V high = sweep_up<Height - 1, 2 * Node + 1>(items + (kLanes << (Height - 1)), lefts);
      lefts[Node] = hn::ConcatEven(D{}, high, low);
      return combine(lefts[Node], hn::ConcatOdd(D{}, high, low));
    }
  }

  template <unsigned Height, unsigned Node = 1>
  static HWY_INLINE void sweep_down(V prefixes, const Lefts& lefts, T* out) {
    const V middles = combine(prefixes, lefts[Node]);
    if constexpr (Height == 1) {
      hn::StoreInterleaved2(prefixes, middles, D{}, out);
    } else {
      alignas(V) std::array<T, 2 * kLanes> children;
      hn::StoreInterleaved2(prefixes, middles, D{}, children.data());
      sweep_down<Height - 1, 2 * Node>(hn::Load(D{}, children.data()), lefts, out);
      sweep_down<Height - 1, 2 * Node + 1>(hn::Load(D{}, children.data() + kLanes), lefts,
                                           out + (kLanes << (Height - 1)));
    }
  }

  static constexpr std::size_t kGranule = kLanes << kFusedLevels;

  static void totals(const void* items, void* out, std::size_t count) {
    for (std::size_t at = 0; at < count; at += kGranule) {
      Lefts lefts;
      hn::StoreU(sweep_up<kFusedLevels>(static_cast<const T*>(items) + at, lefts), D{},
                 static_cast<T*>(out) + (at >> kFusedLevels));
    }
  }

  static void prefixes(const void* items, const void* coarse, void* fine, std::size_t count) {
    for (std::size_t at = 0; at < count; at += kGranule) {
      Lefts lefts;
      sweep_up<kFusedLevels>(static_cast<const T*>(items) + at, lefts);
      sweep_down<kFusedLevels>(hn::LoadU(D{}, static_cast<const T*>(coarse) + (at >> kFusedLevels)), lefts,
                               static_cast<T*>(fine) + at);
    }
  }

  static constexpr FusedSteps kSteps{kGranule, &totals, &prefixes};
};

template <class T>
FusedSteps steps_for(Op op) {
  if constexpr (!std::is_same_v<T, bool>) {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, hwy::MakeUnsigned<T>, T>;
    if (op == Op::add) return VectorTree<Op::add, Wrapping>::kSteps;
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (op == Op::multiply) return VectorTree<Op::multiply, T>::kSteps;
  }
  if constexpr (sizeof(T) >= 4) {
    if (op == Op::min) return VectorTree<Op::min, T>::kSteps;
    if (op == Op::max) return VectorTree<Op::max, T>::kSteps;
  }
  return {};
}

void find_fused(Op op, ir::Type type, FusedSteps& steps) {
  steps = ir::with_type(type, [op]<class T>(T) { return steps_for<T>(op); });
}

#endif

}  // namespace
}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace upsweep::cpu {

HWY_EXPORT(find_fused);

FusedSteps fused_steps(ir::Op op, ir::Type type) {
  FusedSteps steps;
  HWY_DYNAMIC_DISPATCH(find_fused)(op, type, steps);
  return steps;
}

}  // namespace upsweep::cpu
#endif
