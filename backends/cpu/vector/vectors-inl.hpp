// What the fused steps share: the built-in operators on vectors. Like Highway's own headers, this is included again for
// each instruction set.
#if defined(UPSWEEP_CPU_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_CPU_VECTORS
#undef UPSWEEP_CPU_VECTORS
#else
#define UPSWEEP_CPU_VECTORS
#endif

#include <cstddef>
#include <type_traits>

#include "cpu/vector/common_operators.hpp"
#include "cpu/vector/targets.hpp"
#include "ir/types.hpp"
//
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace upsweep::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using ir::Op;

/// Vectors that start with no value. On NEON they have a constructor, which that of a std::array could not inline: it
/// is not compiled for this instruction set.
template <class V, std::size_t Count>
using Uninitialised = V[Count];  // NOLINT(modernize-avoid-c-arrays)

template <Op Code, class V>
HWY_INLINE V combine(V a, V b) {
  if constexpr (Code == Op::add) {
    return hn::Add(a, b);
  } else if constexpr (Code == Op::multiply) {
    return hn::Mul(a, b);
  } else if constexpr (Code == Op::bit_and) {
    return hn::And(a, b);
  } else if constexpr (Code == Op::bit_or) {
    return hn::Or(a, b);
  } else if constexpr (Code == Op::bit_xor) {
    return hn::Xor(a, b);
  } else if constexpr (std::is_integral_v<hn::TFromV<V>>) {
    return Code == Op::min ? hn::Min(a, b) : hn::Max(a, b);
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
  } else if constexpr (Code == Op::min) {
    // These give their second operand for NaN and for two zeros, so each order gives one of those. A NaN stays one with
    // more bits set.
    return hn::Or(hn::Min(a, b), hn::Min(b, a));
  } else if constexpr (Code == Op::max) {
    const V one = hn::Max(a, b);
    const V other = hn::Max(b, a);
    return hn::Sub(hn::Or(one, other), hn::Xor(one, other));  // -0 less -0 is +0
#endif
  } else {
    // The processor's own min and max treat NaN and the two zeros in other ways.
    const V unordered = hn::IfThenElse(hn::Eq(a, b), Code == Op::min ? hn::Or(a, b) : hn::And(a, b), hn::Add(a, b));
    return hn::IfThenElse(hn::Lt(a, b), Code == Op::min ? a : b,
                          hn::IfThenElse(hn::Lt(b, a), Code == Op::min ? b : a, unordered));
  }
}

}  // namespace upsweep::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
