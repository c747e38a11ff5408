#include "cpu/native/shared_quotient.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace upsweep::cpu {
namespace {

using Action = Routine::Action;
using Step = Routine::Step;
using ir::Op;

constexpr std::size_t kDivisionSteps = 5;

bool is_uniform(const Routine& routine, ir::Id id) {
  return std::ranges::find(routine.uniform, id, &Step::id) != routine.uniform.end();
}

/// Whether the steps start as trace/division.cpp divides `index`. That never falls, whatever its uniform values are.
bool is_division(const Routine& routine, std::span<const Step> steps, ir::Id index) {
  if (steps.size() < kDivisionSteps) return false;
  constexpr ir::Id kUniform = ir::kNone;
  const auto is = [&](std::size_t at, Op op, ir::Id a, ir::Id b) {
    const ir::Node& node = steps[at].node;
    if (op == Op::add && node.operands[0] == b) std::swap(a, b);
    return node.op == op && node.operands[0] == a &&
           (b == kUniform ? is_uniform(routine, node.operands[1]) : node.operands[1] == b);
  };
  return is(0, Op::multiply_high, index, kUniform) && is(1, Op::subtract, index, steps[0].id) &&
         is(2, Op::shift_right, steps[1].id, kUniform) && is(3, Op::add, steps[0].id, steps[2].id) &&
         is(4, Op::shift_right, steps[3].id, kUniform);
}

bool is_long_shift(const Routine& routine, const ir::Node& node) {
  if (node.op != Op::shift_right) return false;
  const ir::Node& count = routine.step_of(node.operands[1]).node;
  return count.op == Op::constant && count.bits() >= kQuotientHeight;
}

}  // namespace

std::optional<SharedQuotient> shared_quotient_at(const Routine& routine, std::size_t at) {
  const std::span steps = routine.varying;
  if (steps[at].action != Action::arithmetic) return std::nullopt;
  const ir::Id index = steps[at].node.operands[0];
  if (routine.step_of(index).action != Action::index) return std::nullopt;
  const bool divides = is_division(routine, steps.subspan(at), index);
  if (!divides && !is_long_shift(routine, steps[at].node)) return std::nullopt;

  const std::size_t quotient = divides ? at + kDivisionSteps - 1 : at;
  const auto follows = [&](const Step& step) {
    bool does = step.action == Action::arithmetic || step.action == Action::gather;
    ir::for_each_operand(step.node, [&](ir::Id operand) {
      does = does && (is_uniform(routine, operand) || &routine.step_of(operand) >= &steps[quotient]);
    });
    return does;
  };
  std::size_t end = quotient + 1;
  while (end < steps.size() && follows(steps[end])) ++end;
  // A shift alone is quicker in a vector loop.
  if (!divides && std::ranges::count(steps.subspan(at, end - at), Action::gather, &Step::action) == 0)
    return std::nullopt;
  return SharedQuotient{quotient, end};
}

}  // namespace upsweep::cpu
