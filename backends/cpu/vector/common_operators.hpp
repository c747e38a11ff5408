// The built-in operators for which the library has steps of their own.
#pragma once

#include <type_traits>

#include "ir/types.hpp"

namespace upsweep::cpu {

/// `Family<op, type>::steps(options...)` for those, and no steps for the rest. Signed sums share the unsigned steps.
template <class Steps, template <ir::Op, class> class Family, class... Options>
Steps steps_for(ir::Op op, ir::Type type, const Options&... options) {
  using ir::Op;
  return ir::with_type(type, [&]<class T>(T) -> Steps {
    if constexpr (std::is_floating_point_v<T>) {
      if (op == Op::add) return Family<Op::add, T>::steps(options...);
      if (op == Op::multiply) return Family<Op::multiply, T>::steps(options...);
    } else if constexpr (!std::is_same_v<T, bool>) {
      if (op == Op::add) return Family<Op::add, std::make_unsigned_t<T>>::steps(options...);
    }
    if constexpr (sizeof(T) >= 4) {
      if (op == Op::min) return Family<Op::min, T>::steps(options...);
      if (op == Op::max) return Family<Op::max, T>::steps(options...);
    }
    return {};
  });
}

}  // namespace upsweep::cpu
