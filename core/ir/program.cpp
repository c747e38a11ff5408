#include "ir/program.hpp"

#include <algorithm>
#include <iterator>

namespace upsweep::ir {

bool Function::can_fault() const { return std::ranges::any_of(nodes, ir::can_fault); }

bool Function::needs_real_items() const {
  return can_fault() || std::ranges::find(nodes, Op::loop, &Node::op) != nodes.end();
}

std::vector<const Function*> Program::all_functions() const {
  std::vector<const Function*> all;
  const auto add = [&](const Program& part) { std::ranges::copy(part.functions(), std::back_inserter(all)); };
  std::ranges::for_each(totals, add);
  add(*this);
  return all;
}

bool Program::can_fault() const { return std::ranges::any_of(all_functions(), &Function::can_fault); }

bool Program::uses(Type type) const {
  return std::ranges::any_of(all_functions(), [&](const Function* function) {
    return std::ranges::any_of(function->nodes, [&](const Node& node) { return node.type == type; });
  });
}

std::size_t key_bytes(const Program& program) {
  std::size_t bytes = 0;
  for (const Id word : program.order.results) bytes += size_of(program.order.nodes[word].type);
  return bytes;
}

}  // namespace upsweep::ir
