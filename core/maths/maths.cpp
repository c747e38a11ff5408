// The exported functions through which <upsweep/maths.hpp> reaches the definitions in this folder.

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <upsweep/maths.hpp>
#include <utility>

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

template <class T, std::size_t Count, class Operand>
auto terms_of(const Operand* operands) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::array{term_of<T>(operands[I])...};
  }(std::make_index_sequence<Count>());
}

template <class T, class Operand>
maths::Term<T> call(Maths function, const Operand* operands) {
  switch (function) {
#define UPSWEEP_COMPOSED(name, count) \
  case Maths::name:                   \
    return std::apply([](const auto&... x) { return maths::name(x...); }, terms_of<T, count>(operands));
#include <upsweep/detail/maths.def>
  }
  __builtin_unreachable();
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
