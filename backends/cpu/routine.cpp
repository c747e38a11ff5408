#include "cpu/routine.hpp"

#include <algorithm>

namespace upsweep::cpu {
namespace {

using Action = Routine::Action;
using Step = Routine::Step;
using ir::Op;
using ir::Role;

Action action_of(const ir::Node& node, std::span<const ir::Slot> slots) {
  switch (node.op) {
    case Op::constant:
      return Action::constant;
    case Op::argument:
      return Action::argument;
    case Op::parameter:
      return Action::parameter;
    case Op::index:
      return Action::index;
    case Op::store:
      return slots[node.number].role == Role::write ? Action::write_stream : Action::scatter;
    case Op::load:
      if (slots[node.number].role == Role::scalar) return Action::scalar;
      if (slots[node.number].role == Role::gather) return Action::gather;
      return slots[node.number].reversed ? Action::copy_stream : Action::point_at_stream;
    default:
      return Action::arithmetic;
  }
}

bool reads_stream(const Step& step) {
  return step.action == Action::point_at_stream || step.action == Action::copy_stream;
}

bool needs_register(const Step& step) {
  if (step.action == Action::write_stream) return step.reversed;
  return step.action != Action::parameter && step.action != Action::point_at_stream && step.action != Action::scatter;
}

/// For each node, the position in `steps` of its last user. Results outlast every step.
std::vector<std::size_t> last_uses(const std::vector<Step>& steps, const ir::Function& function) {
  std::vector<std::size_t> last(function.nodes.size(), SIZE_MAX);
  for (std::size_t at = 0; at < steps.size(); ++at) {
    ir::for_each_operand(steps[at].node, [&](ir::Id operand) { last[operand] = at; });
  }
  for (const ir::Id result : function.results) last[result] = steps.size();
  return last;
}

/// How many of the steps are sure to find the input streams unchanged. A stream's write is done with its operand before
/// it changes anything, but a scatter may change an operand that it has yet to read.
std::size_t steps_before_overwrite(const std::vector<Step>& steps) {
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (steps[at].node.op == Op::store) return steps[at].action == Action::scatter ? at : at + 1;
  }
  return SIZE_MAX;
}

/// Gives each step a register, and reuses those whose values are dead, so that a tile stays in the first-level cache.
void assign_registers(std::vector<Step>& steps, const std::vector<std::size_t>& last, std::size_t& bytes_per_item) {
  std::array<std::vector<std::size_t>, 9> free_by_size;
  std::vector<const Step*> owners(last.size());
  for (std::size_t at = 0; at < steps.size(); ++at) {
    Step& step = steps[at];
    if (needs_register(step)) {
      auto& free = free_by_size[step.moves.item_bytes];
      if (free.empty()) {
        free.push_back(bytes_per_item);
        bytes_per_item += step.moves.item_bytes;
      }
      step.place = free.back();
      free.pop_back();
      owners[step.id] = &step;
    }
    ir::for_each_operand(step.node, [&](ir::Id operand) {
      if (last[operand] != at || owners[operand] == nullptr) return;
      free_by_size[owners[operand]->moves.item_bytes].push_back(owners[operand]->place);
      owners[operand] = nullptr;
    });
  }
}

}  // namespace

Routine::Routine(const ir::Function& function, std::span<const ir::Slot> slots)
    : results(function.results), node_count(function.nodes.size()) {
  std::vector<bool> varies(node_count);
  for (ir::Id id = 0; id < node_count; ++id) {
    const ir::Node& node = function.nodes[id];
    Step step{action_of(node, slots), id, node};
    step.moves = moves_for(node.type);
    step.reversed = (node.op == Op::load || node.op == Op::store) && slots[node.number].reversed;
    if (step.action == Action::arithmetic) {
      step.arithmetic = arithmetic_step(node.op, function.nodes[node.operands[0]].type, node.type);
      ir::for_each_operand(node, [&](ir::Id operand) { varies[id] = varies[id] || varies[operand]; });
    } else {
      varies[id] = step.action != Action::constant && step.action != Action::argument && step.action != Action::scalar;
    }
    (varies[id] ? varying : uniform).push_back(step);
  }

  // Streams are read before anything is stored, and written last.
  std::ranges::stable_partition(varying, reads_stream);
  std::ranges::stable_partition(varying, [](const Step& step) { return step.action != Action::write_stream; });
  const auto last = last_uses(varying, function);
  const std::size_t intact = steps_before_overwrite(varying);
  for (Step& step : varying) {
    if (step.action == Action::point_at_stream && last[step.id] >= intact) step.action = Action::copy_stream;
    if (reads_stream(step)) reads.push_back(step);
  }

  for (Step& step : uniform) {
    step.broadcasts = last[step.id] != SIZE_MAX;
    if (!step.broadcasts) continue;
    step.place = bytes_per_item;
    bytes_per_item += step.moves.item_bytes;
  }
  assign_registers(varying, last, bytes_per_item);

  for (auto result = results.begin(); result != results.end(); ++result) {
    const bool is_first = std::find(results.begin(), result, *result) == result;
    is_computed.push_back(is_first && varies[*result] && ir::is_arithmetic(function.nodes[*result].op));
  }
}

}  // namespace upsweep::cpu
