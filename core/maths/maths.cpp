// The exported functions through which <upsweep/maths.hpp> reaches the definitions in this folder.

#include <cstdint>
#include <upsweep/maths.hpp>

#include "ir/float_mode.hpp"
#include "maths/exponential.hpp"
#include "maths/logarithm.hpp"
#include "maths/trigonometry.hpp"

namespace upsweep::detail {
namespace {

template <class T>
maths::Term<T> term_of(Ref ref) {
  return maths::Term<T>(ref);
}

template <class T>
maths::Term<T> term_of(Number number) {
  return from_bits<T>(compute_cast(number, type_of<T>()));
}

template <class T, class Operand>
maths::Term<T> call(Maths function, const Operand* operands) {
  const maths::Term<T> x = term_of<T>(operands[0]);
  switch (function) {
    case Maths::exp:
      return maths::exp(x);
    case Maths::expm1:
      return maths::expm1(x);
    case Maths::log:
      return maths::log(x);
    case Maths::log1p:
      return maths::log1p(x);
    case Maths::pow:
      return maths::pow(x, term_of<T>(operands[1]));
    case Maths::tanh:
      return maths::tanh(x);
    case Maths::sin:
      return maths::sin(x);
    case Maths::cos:
      break;
  }
  return maths::cos(x);
}

}  // namespace

Ref record_maths(Maths function, Type type, const Ref* operands) {
  return type == Type::f32 ? call<float>(function, operands).ref() : call<double>(function, operands).ref();
}

std::uint64_t compute_maths(Maths function, Type type, const Number* operands) {
  const ir::StandardFloatMode mode;
  if (type == Type::f32) return to_number(call<float>(function, operands).known()).bits;
  return to_number(call<double>(function, operands).known()).bits;
}

}  // namespace upsweep::detail
