#include "ir/prune.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace upsweep::ir {
namespace {

using Marks = std::vector<bool>;

/// For each node, the others that must be kept with it beyond its operands: the region around it, a region's `test`
/// and `end`, and a variable's assignments.
std::vector<std::vector<Id>> companions_in(const Function& function) {
  std::vector<std::vector<Id>> companions(function.nodes.size());
  std::vector<Id> regions;
  for (Id id = 0; id < function.nodes.size(); ++id) {
    const Node& node = function.nodes[id];
    if (node.op == Op::assign || node.op == Op::test || node.op == Op::end) companions[node.operands[0]].push_back(id);
    if (!regions.empty()) companions[id].push_back(regions.back());
    if (opens_region(node.op)) regions.push_back(id);
    if (node.op == Op::end) regions.pop_back();
  }
  return companions;
}

Marks live_nodes(const Function& function, const Marks& live_results) {
  Marks live(function.nodes.size());
  std::vector<Id> unvisited;
  const auto keep = [&](Id id) {
    if (!live[id]) unvisited.push_back(id);
    live[id] = true;
  };
  for (std::size_t result = 0; result < function.results.size(); ++result) {
    if (live_results[result]) keep(function.results[result]);
  }
  for (Id id = 0; id < live.size(); ++id) {
    if (has_effect(function.nodes[id])) keep(id);
  }
  const auto companions = companions_in(function);
  while (!unvisited.empty()) {
    const Id id = unvisited.back();
    unvisited.pop_back();
    for_each_operand(function.nodes[id], keep);
    std::ranges::for_each(companions[id], keep);
  }
  return live;
}

Marks live_results(const Program& program, const Function& function, const Marks& live_fields) {
  if (&function != &program.order && &function != &program.offset && &function != &program.count) return live_fields;
  return Marks(function.results.size(), true);  // NOLINT(modernize-return-braced-init-list): that would be a list
}

/// Marks the fields that the function's live nodes take as parameters. Returns whether it found a new one.
bool mark_used_fields(const Program& program, const Function& function, Marks& live_fields) {
  const Marks before = live_fields;
  const Marks live = live_nodes(function, live_results(program, function, live_fields));
  for (std::size_t id = 0; id < live.size(); ++id) {
    const Node& node = function.nodes[id];
    if (live[id] && node.op == Op::parameter) live_fields[node.number % live_fields.size()] = true;
  }
  return live_fields != before;
}

template <class T>
std::vector<T> keep(const std::vector<T>& all, const Marks& live) {
  std::vector<T> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (live[i]) kept.push_back(all[i]);
  }
  return kept;
}

/// With no `live_fields`, parameters keep their numbers.
void compact(Function& function, const Marks& live_fields, const Marks& results) {
  // A parameter's new number is the count of live parameters before it.
  const auto renumber = [&](std::size_t number) {
    std::uint16_t before = 0;
    for (std::size_t other = 0; other < number; ++other) {
      if (live_fields[other % live_fields.size()]) ++before;
    }
    return before;
  };
  const Marks live = live_nodes(function, results);
  Function compacted;
  std::vector<Id> moved(live.size(), kNone);
  for (std::size_t id = 0; id < live.size(); ++id) {
    if (!live[id]) continue;
    Node node = function.nodes[id];
    for_each_operand(node, [&](Id& operand) { operand = moved[operand]; });
    if (node.op == Op::parameter && !live_fields.empty()) node.number = renumber(node.number);
    moved[id] = compacted.add(node);
  }
  for (const Id result : keep(function.results, results)) compacted.results.push_back(moved[result]);
  function = std::move(compacted);
}

}  // namespace

std::vector<bool> live_nodes(const Function& function) {
  return live_nodes(function, Marks(function.results.size(), true));
}

Function pruned(Function function) {
  compact(function, {}, Marks(function.results.size(), true));
  return function;
}

Function without_faults(Function function) {
  for (Node& node : function.nodes) {
    if (node.op == Op::fault) node = Node::constant(node.type, 0);
  }
  return function;
}

Function first_result_of(Function function) {
  function.results.resize(1);
  return pruned(without_faults(std::move(function)));
}

void prune(Program& program) {
  Marks live_fields(program.fields.size(), is_histogram(program.kind));
  bool is_used = mark_used_fields(program, program.store, live_fields);
  // Only the kernel of segments checks them, and knows how many there are.
  if (!is_used && combines(program.kind) && program.layout == Layout::segments) live_fields[0] = is_used = true;
  // A backend keeps flags beside items, and so needs one.
  if (is_used && program.marking == Marking::ranks && std::ranges::count(live_fields, true) == 1) live_fields[1] = true;
  for (bool growing = is_used; growing;) growing = mark_used_fields(program, program.combine, live_fields);
  if (is_used || !program.tally.nodes.empty()) {
    mark_used_fields(program, program.order, live_fields);
    // A partition must count even if nothing depends on the items.
    if (std::ranges::count(live_fields, true) == 0) live_fields[0] = true;
  } else {
    program.order = program.offset = {};
  }

  for (Function* function : program.functions())
    compact(*function, live_fields, live_results(program, *function, live_fields));
  program.has_positions = program.has_positions && live_fields.back();
  program.fields = keep(program.fields, live_fields);
  if (program.fields.size() < 2 || !live_fields[0]) program.marking = Marking::none;
  if (!program.fields.empty() || !loads(program.kind)) return;
  if (!stores_each_item(program.kind)) program.count = {};
  program.kind = Kind::map;
  program.layout = program.totals.empty() ? Layout::whole : Layout::each_row;
}

Id end_of(const Function& function, Id region) {
  Id id = region;
  while (function.nodes[id].op != Op::end || function.nodes[id].operands[0] != region) ++id;
  return id;
}

}  // namespace upsweep::ir
