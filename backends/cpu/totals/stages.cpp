#include "cpu/totals/stages.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "ir/prune.hpp"
#include "ir/simplifier.hpp"

namespace upsweep::cpu {
namespace {

using ir::Id;
using ir::Op;
using ir::Role;

/// Fewer operations take less time than a trip through the cache.
constexpr std::ptrdiff_t kFewestKeptOperations = 12;

/// The function that runs for each item of a row, if there is one.
ir::Function* item_function(ir::Program& program) {
  if (ir::loads(program.kind)) return &program.load;
  return program.layout == ir::Layout::rows ? &program.store : nullptr;
}

/// Gives the nodes of several functions one number wherever they have one value.
class ValueNumbers {
 public:
  std::vector<Id> of(const ir::Function& function) {
    std::vector<Id> numbers;
    for (ir::Node node : function.nodes) {
      ir::for_each_operand(node, [&](Id& operand) { operand = numbers[operand]; });
      numbers.push_back(simplifier_.add(node));
    }
    return numbers;
  }

 private:
  ir::Function all_;
  ir::Simplifier simplifier_{all_};
};

ir::Node read_of(const ir::Program& reduce, std::size_t field, std::size_t first_slot) {
  const ir::Type type = reduce.fields[field];
  return {Op::load, type, static_cast<std::uint16_t>(first_slot + field)};
}

/// Has the later stages read the reduce's items from the slots that follow `first_slot`, where they would work them out
/// again. Returns whether any does.
bool share_items(const ir::Program& reduce, std::span<ir::Program> later, std::size_t first_slot) {
  const auto is_work = [](const ir::Node& node) { return ir::is_arithmetic(node.op) && ir::is_float(node.type); };
  if (std::ranges::count_if(reduce.load.nodes, is_work) < kFewestKeptOperations) return false;
  ValueNumbers numbers;
  const std::vector<Id> own = numbers.of(reduce.load);
  bool is_shared = false;
  for (ir::Program& stage : later) {
    ir::Function* const function = item_function(stage);
    if (function == nullptr) continue;
    const std::vector<Id> theirs = numbers.of(*function);
    for (std::size_t f = 0; f < reduce.fields.size(); ++f) {
      const auto same = std::ranges::find(theirs, own[reduce.load.results[f]]) - theirs.begin();
      if (same == std::ssize(theirs) || !ir::is_arithmetic(function->nodes.begin()[same].op)) continue;
      function->nodes.begin()[same] = read_of(reduce, f, first_slot);
      is_shared = true;
    }
    *function = ir::pruned(std::move(*function));
  }
  return is_shared;
}

/// Takes the `load` from the reduce, and gives the map that writes its results to those slots.
ir::Program split_off_load(ir::Program& reduce, std::size_t first_slot) {
  ir::Program map;
  map.layout = ir::Layout::rows;
  map.arguments = reduce.arguments;
  map.store = std::exchange(reduce.load, {});
  for (std::size_t f = 0; f < reduce.fields.size(); ++f) {
    const ir::Node read = read_of(reduce, f, first_slot);
    map.store.add({Op::store, read.type, read.number, {ir::kNone, map.store.results[f], ir::kNone}});
    reduce.load.results.push_back(reduce.load.add(read));
  }
  map.store.results.clear();
  return map;
}

/// Gives each slot the role that it has in this stage. One that it does not touch is no stream.
void set_roles(ir::Program& stage, const std::vector<ir::Slot>& slots) {
  stage.slots = slots;
  for (ir::Slot& slot : stage.slots) slot.role = Role::gather;
  for (const ir::Function* function : stage.functions()) {
    for (const ir::Node& node : function->nodes) {
      if (!ir::has_slot(node.op)) continue;
      Role& role = stage.slots[node.number].role = slots[node.number].role;
      if (role != Role::total) continue;
      role = node.op == Op::store ? Role::write : Role::read;
      if (node.operands[ir::kIndexOperand] != ir::kNone) role = Role::gather;
    }
  }
}

}  // namespace

Stages::Stages(ir::Program program) : programs(std::exchange(program.totals, {})) {
  std::vector<ir::Slot> slots = program.slots;
  for (std::size_t s = 0; s < slots.size(); ++s) {
    if (slots[s].role == Role::total) passages.push_back({s, true});
  }
  programs.push_back(std::move(program));

  for (std::size_t p = 0; p + 1 < programs.size(); ++p) {
    const std::size_t first_slot = slots.size();
    if (!share_items(programs[p], std::span(programs).subspan(p + 1), first_slot)) continue;
    for (const ir::Type type : programs[p].fields) {
      passages.push_back({slots.size(), false});
      slots.push_back({.item_bytes = static_cast<std::uint16_t>(ir::size_of(type)), .role = Role::total});
    }
    ir::Program map = split_off_load(programs[p], first_slot);
    programs.insert(programs.begin() + static_cast<std::ptrdiff_t>(p++), std::move(map));
  }
  for (ir::Program& stage : programs) set_roles(stage, slots);
}

}  // namespace upsweep::cpu
