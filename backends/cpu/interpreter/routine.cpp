#include "cpu/interpreter/routine.hpp"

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
    case Op::size:
      return Action::size;
    case Op::parameter:
      return Action::parameter;
    case Op::index:
      return Action::index;
    case Op::store:
      return slots[node.number].role == Role::write ? Action::write_stream : Action::scatter;
    case Op::load:
      if (slots[node.number].role == Role::scalar) return Action::scalar;
      if (slots[node.number].role == Role::gather) return Action::gather;
      return slots[node.number].reversed || slots[node.number].has_members || node.shift != 0 ? Action::copy_stream
                                                                                              : Action::point_at_stream;
    case Op::fault:
      return Action::fault;
    case Op::variable:
    case Op::read:
      return Action::copy;
    case Op::assign:
      return Action::assign;
    case Op::when:
      return Action::when;
    case Op::loop:
      return Action::loop;
    case Op::test:
      return Action::test;
    case Op::end:
      return Action::end;
    default:
      return ir::is_atomic(node.op) ? Action::atomic : Action::arithmetic;
  }
}

bool needs_register(const Step& step) {
  if (step.action == Action::write_stream) return step.reversed;
  constexpr std::array kWithout = {Action::parameter, Action::point_at_stream, Action::scatter,
                                   Action::fault,     Action::assign,          Action::test,
                                   Action::end};
  return std::ranges::find(kWithout, step.action) == kWithout.end();
}

/// Tells each step its region, and each region's steps where to jump.
void link_regions(std::vector<Step>& steps) {
  std::vector<std::size_t> open;  // the first step of each region, and the tests among its steps
  std::vector<ir::Id> regions = {ir::kNone};
  for (std::size_t at = 0; at < steps.size(); ++at) {
    Step& step = steps[at];
    step.region = regions.back();
    if (ir::opens_region(step.node.op)) regions.push_back(step.id);
    if (ir::opens_region(step.node.op) || step.action == Action::test) open.push_back(at);
    if (step.action != Action::end) continue;
    for (; steps[open.back()].action == Action::test; open.pop_back()) steps[open.back()].jump = at;
    steps[open.back()].jump = at;
    step.jump = steps[open.back()].action == Action::loop ? open.back() : at;
    open.pop_back();
    regions.pop_back();
  }
}

/// For each node, the position in `steps` of its last user. What a loop takes from outside lasts to the loop's end, and
/// results outlast every step.
std::vector<std::size_t> last_uses(const std::vector<Step>& steps, const ir::Function& function) {
  std::vector<std::size_t> last(function.nodes.size(), SIZE_MAX);
  std::vector<const Step*> loops;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    ir::for_each_operand(steps[at].node, [&](ir::Id operand) {
      const auto outermost = std::ranges::find_if(loops, [&](const Step* loop) { return loop->id > operand; });
      last[operand] = outermost == loops.end() ? at : (*outermost)->jump;
    });
    if (steps[at].action == Action::loop) loops.push_back(&steps[at]);
    if (!loops.empty() && loops.back()->jump == at) loops.pop_back();
  }
  for (const ir::Id result : function.results) last[result] = steps.size();
  return last;
}

/// How many of the steps are sure to find the input streams unchanged. A stream's write is done with its operand before
/// it changes anything, but a scatter may change an operand that it has yet to read.
std::size_t steps_before_overwrite(const std::vector<Step>& steps) {
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (ir::is_store(steps[at].node.op)) return steps[at].action == Action::write_stream ? at + 1 : at;
  }
  return SIZE_MAX;
}

/// Gives each step a register, and reuses those whose values are dead, so that a tile stays in the first-level cache.
void assign_registers(std::vector<Step>& steps, const std::vector<std::size_t>& last, std::size_t& bytes_per_item) {
  std::array<std::vector<std::size_t>, 9> free_by_size;
  std::vector<std::vector<const Step*>> dying(steps.size() + 1);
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
      dying[last[step.id] == SIZE_MAX ? at : last[step.id]].push_back(&step);
    }
    for (const Step* dead : dying[at]) free_by_size[dead->moves.item_bytes].push_back(dead->place);
  }
}

}  // namespace

bool is_forward_stream(const ir::Program& program, const ir::Node& node) {
  if (!ir::has_slot(node.op) || node.shift != 0) return false;
  const ir::Slot& slot = program.slots[node.number];
  return ir::is_stream(slot.role) && !slot.reversed && !slot.has_members;
}

Routine::Routine(const ir::Function& function, std::span<const ir::Slot> slots)
    : results(function.results), node_count(function.nodes.size()) {
  std::vector<bool> varies(node_count);
  for (ir::Id id = 0; id < node_count; ++id) {
    const ir::Node& node = function.nodes[id];
    Step step{action_of(node, slots), id, node};
    step.moves = moves_for(node.type);
    step.reversed = ir::has_slot(node.op) && slots[node.number].reversed;
    if (ir::has_slot(node.op)) step.stride = slots[node.number].item_bytes;
    if (step.action == Action::arithmetic) {
      step.source = function.nodes[node.operands[0]].type;
      step.arithmetic = arithmetic_step(node.op, step.source, node.type);
      ir::for_each_operand(node, [&](ir::Id operand) { varies[id] = varies[id] || varies[operand]; });
    } else {
      varies[id] = step.action != Action::constant && step.action != Action::argument && step.action != Action::size &&
                   step.action != Action::scalar;
    }
    if (step.action == Action::assign) step.arithmetic = arithmetic_step(Op::select, node.type, node.type);
    (varies[id] ? varying : uniform).push_back(step);
  }

  // Streams are read before anything is stored, and written last.
  std::ranges::stable_partition(varying, &Step::reads_stream);
  std::ranges::stable_partition(varying, [](const Step& step) { return step.action != Action::write_stream; });
  link_regions(varying);
  const auto last = last_uses(varying, function);
  const std::size_t intact = steps_before_overwrite(varying);
  for (Step& step : varying) {
    if (step.action == Action::point_at_stream && last[step.id] >= intact) step.action = Action::copy_stream;
    const auto is_of_same_slot = [&](const Step& read) { return read.node.number == step.node.number; };
    if (step.reads_stream() && std::ranges::none_of(reads, is_of_same_slot)) reads.push_back(step);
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

const Step& Routine::step_of(ir::Id id) const {
  const auto found = std::ranges::find(varying, id, &Step::id);
  return found != varying.end() ? *found : *std::ranges::find(uniform, id, &Step::id);
}

}  // namespace upsweep::cpu
