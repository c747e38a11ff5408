// How a Trace records the functions of ir/subroutine.hpp, and calls of them.

#include <memory>

#include "trace/trace.hpp"

namespace upsweep::detail {

const ir::Function& Trace::define(ir::Subroutine name, std::span<const Ref> operands, const SubroutineBody& body) {
  Trace own(device_, primitive_, 0, 0);
  own.scopes_.push_back({scopes_.back().name, ir::kNone});
  Refs parameters(own.memory());
  for (const Ref operand : operands)
    parameters.push_back(own.add({Op::parameter, type_of(operand), own.parameters_++}));
  const Ref result = body(own, parameters);
  return *device_.call(name_of(primitive_), [&] {
    return &ir::define_subroutine(
        name, std::make_unique<ir::Function>(ir::Function{{own.nodes_.begin(), own.nodes_.end()}, {result.node}}));
  });
}

Ref Trace::call(ir::Subroutine name, std::span<const Ref> operands, const SubroutineBody& body) {
  const ir::Function* const known = ir::find_subroutine(name);
  const ir::Function& function = known != nullptr ? *known : define(name, operands, body);
  called_nodes_ += function.nodes.size();
  check_length();

  const auto operand = [&](std::size_t i) { return i < operands.size() ? id_of(operands[i]) : ir::kNone; };
  const ir::Id last =
      operands.size() > 3 ? operation(Op::operands, Type::boolean, operands.subspan(2)).node : operand(2);
  return add({Op::call,
              function.nodes[function.results.front()].type,
              static_cast<std::uint16_t>(name),
              {operand(0), operand(1), last}});
}

}  // namespace upsweep::detail
