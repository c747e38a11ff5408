#include "ir/flow.hpp"

#include <algorithm>
#include <cstddef>

namespace upsweep::ir {
namespace {

bool guards(const Node& node, std::size_t operand) {
  if (node.op == Op::select) return operand < 2;
  return operand == 1 && (node.op == Op::load || short_circuits(node));
}

/// Marks the nodes that are `unvisited`, and all that `neighbours` leads to from there.
template <class Neighbours>
std::vector<bool> closure(std::size_t count, std::vector<Id> unvisited, const Neighbours& neighbours) {
  std::vector<bool> marks(count);
  while (!unvisited.empty()) {
    const Id id = unvisited.back();
    unvisited.pop_back();
    if (id == Flow::kEffect || marks[id]) continue;
    marks[id] = true;
    neighbours(id, unvisited);
  }
  return marks;
}

bool feeds_first_operand(const Node& node) { return node.op == Op::assign || node.op == Op::test; }

/// Where the node's operands go.
Id target_of(const Node& node, Id id) {
  if (has_effect(node)) return Flow::kEffect;
  return feeds_first_operand(node) ? node.operands[0] : id;
}

}  // namespace

Flow::Flow(const Function& function) : edges_(function.nodes.size()) {
  std::vector<Region> regions;
  for (Id id = 0; id < function.nodes.size(); ++id) {
    const Node& node = function.nodes[id];
    if (node.op == Op::end) regions.pop_back();
    if (node.op != Op::end && node.op != Op::constant) connect(node, id, regions);
    if (opens_region(node.op)) regions.push_back({id});
    if (node.op == Op::when || node.op == Op::test) regions.back().gate = id;
  }
  for (const Id result : function.results) add(result, {kEffect, false});
}

void Flow::add(Id from, Edge edge) {
  if (edges_[from].empty() || edges_[from].back() != edge) edges_[from].push_back(edge);
}

void Flow::connect(const Node& node, Id id, const std::vector<Region>& regions) {
  const Id to = target_of(node, id);
  for (std::size_t o = feeds_first_operand(node) ? 1 : 0; o < node.operands.size(); ++o) {
    const Id operand = node.operands[o];
    if (operand == kNone) continue;
    const auto lies_between = [&](const Region& region) { return region.gate > operand; };
    add(operand, {to, guards(node, o) || std::ranges::any_of(regions, lies_between)});
  }
  for (const Region& region : regions) {
    if (to == kEffect || (node.op == Op::assign && region.first > to)) add(region.first, {to, false});
  }
}

std::vector<bool> Flow::always_used() const {
  std::vector<Id> used;
  std::vector<std::vector<Id>> sources(edges_.size());
  for (Id id = 0; id < edges_.size(); ++id) {
    for (const Edge& edge : edges_[id]) {
      if (!edge.is_guarded) (edge.to == kEffect ? used : sources[edge.to]).push_back(id);
    }
  }
  return closure(edges_.size(), std::move(used), [&](Id id, std::vector<Id>& unvisited) {
    unvisited.insert(unvisited.end(), sources[id].begin(), sources[id].end());
  });
}

std::vector<bool> Flow::reached_from(std::vector<Id> sources) const {
  return closure(edges_.size(), std::move(sources), [&](Id id, std::vector<Id>& unvisited) {
    for (const Edge& edge : edges_[id]) unvisited.push_back(edge.to);
  });
}

}  // namespace upsweep::ir
