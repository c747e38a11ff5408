// The exported functions through which <upsweep/maths.hpp> reaches the definitions in this folder.

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <upsweep/maths.hpp>
#include <utility>

#include "ir/float_mode.hpp"
#include "maths/algebraic.hpp"
#include "maths/error_function.hpp"
#include "maths/exponential.hpp"
#include "maths/inverse_trigonometry.hpp"
#include "maths/logarithm.hpp"
#include "maths/trigonometry.hpp"
#include "trace/trace.hpp"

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

std::size_t operand_count(Maths function) {
  constexpr std::array kCounts = {
#define UPSWEEP_COMPOSED(name, count) std::size_t{count},
#include <upsweep/detail/maths.def>
  };
  static_assert(static_cast<std::size_t>(ir::Subroutine::maths) + 2 * kCounts.size() <=
                static_cast<std::size_t>(ir::Subroutine::random));
  return kCounts[static_cast<std::size_t>(function)];
}

}  // namespace

Ref record_maths(Maths function, Type type, const Ref* operands) {
  const ir::Subroutine name = ir::subroutine_of(function, type);
  return Trace::current().call(name, {operands, operand_count(function)}, [&](Trace& /*trace*/, auto own) {
    return type == Type::f32 ? call<float>(function, own.data()).ref() : call<double>(function, own.data()).ref();
  });
}

std::uint64_t compute_maths(Maths function, Type type, const Number* operands) {
  const ir::StandardFloatMode mode;
  if (type == Type::f32) return to_number(call<float>(function, operands).known()).bits;
  return to_number(call<double>(function, operands).known()).bits;
}

}  // namespace upsweep::detail
