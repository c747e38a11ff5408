#include "cpu/bins/binning.hpp"

#include <algorithm>

#include "cpu/interpreter/routine.hpp"

namespace upsweep::cpu {
namespace {

std::optional<std::uint64_t> constant_result(const ir::Function& function, std::size_t result) {
  const ir::Node& node = function.nodes[function.results[result]];
  return node.op == ir::Op::constant ? std::optional(node.bits()) : std::nullopt;
}

/// The read of a forward stream of 32 or 64 bits, if the bin is that with at most its type changed.
const ir::Node* read_of_bins(const ir::Program& program) {
  const ir::Function& load = program.load;
  if (load.can_fault()) return nullptr;
  const ir::Node* node = &load.nodes[load.results[0]];
  if (node->op == ir::Op::to_integer) {
    const ir::Node& source = load.nodes[node->operands[0]];
    if (ir::is_float(source.type) || ir::size_of(source.type) > ir::size_of(node->type)) return nullptr;
    node = &source;
  }
  return is_forward_stream(program, *node) && ir::size_of(node->type) >= 4 ? node : nullptr;
}

}  // namespace

ir::Program without_plain_count(ir::Program program) {
  ir::Function& load = program.load;
  if (ir::is_histogram(program.kind) && program.builtin == ir::Op::add && load.results.size() == 3 &&
      !ir::is_float(program.fields.back()) && constant_result(load, 1) == 0 && constant_result(load, 2) == 1) {
    load.results.resize(1);
  }
  return program;
}

Binning::Binning(const ir::Program& program) {
  if (!ir::is_histogram(program.kind)) return;
  const auto slot = std::ranges::find(program.slots, ir::Role::write, &ir::Slot::role);
  const ir::Type cell = slot->item_bytes == 8 ? ir::Type::u64 : ir::Type::u32;
  const ir::Op op = program.builtin.value_or(ir::Op::add);
  const ir::Function& load = program.load;
  table = static_cast<std::size_t>(slot - program.slots.begin());
  cells = moves_for(cell);
  merge = arithmetic_step(op, cell, cell);
  planes = moves_for(ir::Type::u32);
  for (std::size_t plane = 1; plane < load.results.size(); plane += 2) terms.emplace_back(constant_result(load, plane));
  steps = bin_steps(load.nodes[load.results[0]].type, op, cell);
  if (const ir::Node* const read = terms.empty() ? read_of_bins(program) : nullptr)
    stream = {read->number, bin_steps(read->type, op, cell), read->type == ir::Type::i32 ? 1U << 31 : UINT64_MAX};
}

}  // namespace upsweep::cpu
