#include "ir/evaluate.hpp"

#include <upsweep/value.hpp>

#include "ir/float_mode.hpp"
#include "ir/semantics.hpp"

namespace upsweep::ir {
namespace {

using Evaluator = std::uint64_t (*)(const std::array<std::uint64_t, 3>&);

template <Op Code, class S, class T>
std::uint64_t evaluate_as(const std::array<std::uint64_t, 3>& operands) {
  using detail::from_bits;
  using Row = Semantics<Code, S, T>;
  const T result =
      Row::apply(from_bits<S>(operands[0]), from_bits<S>(operands[1]), from_bits<typename Row::Third>(operands[2]));
  return detail::to_number(result).bits;
}

}  // namespace

std::uint64_t evaluate(Op op, Type source, Type result, const std::array<std::uint64_t, 3>& operands) {
  const auto evaluator =
      with_semantics<Evaluator>(op, source, result, []<Op Code, class S, class T> { return &evaluate_as<Code, S, T>; });
  if (!is_float(source) && !is_float(result)) return evaluator(operands);
  const StandardFloatMode mode;
  return evaluator(operands);
}

}  // namespace upsweep::ir
