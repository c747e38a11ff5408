#include "ir/last_round.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "ir/flow.hpp"

namespace upsweep::ir {
namespace {

/// Whether it only gives a value.
bool is_plain(const Node& node) { return node.op <= Op::load || node.op == Op::read; }

struct Reread {
  Id loop;
  Id first;  ///< The gather in the loop's test.
};

/// Adds each gather after the loop that repeats one of its last test, with nothing changed in between.
void find_rereads(std::span<const Node> nodes, Id end, std::map<Id, Reread>& rereads) {
  const Id loop = nodes[end].operands[0];
  const std::span body = nodes.subspan(loop + 1, end - loop - 1);
  const auto test = std::ranges::find_if_not(body, is_plain);
  if (test == body.end() || test->op != Op::test) return;

  std::map<Id, Id> twins;
  for (Id id = end + 1; id < nodes.size() && is_plain(nodes[id]); ++id) {
    Node node = nodes[id];
    for_each_operand(node, [&](Id& operand) {
      if (const auto twin = twins.find(operand); twin != twins.end()) operand = twin->second;
    });
    const auto twin = std::find(body.begin(), test, node);
    if (twin == test) continue;
    twins[id] = loop + 1 + static_cast<Id>(twin - body.begin());
    if (node.op == Op::load && node.operands[kIndexOperand] != kNone) rereads[id] = {loop, twins[id]};
  }
}

}  // namespace

void keep_last_reads(Function& function) {
  const std::vector<Node>& nodes = function.nodes;
  std::map<Id, Reread> rereads;
  for (Id id = 0; id < nodes.size(); ++id) {
    if (nodes[id].op == Op::end && nodes[nodes[id].operands[0]].op == Op::loop) find_rereads(nodes, id, rereads);
  }
  if (rereads.empty()) return;
  // A guarded read of an earlier round must not become an error by way of the variable.
  const std::vector<bool> is_used = Flow(function).always_used();
  std::erase_if(rereads, [&](const auto& reread) {
    return can_fault(nodes[reread.second.first]) && !is_used[reread.second.first];
  });

  Function kept;
  std::vector<Id> moved(nodes.size());
  std::map<Id, Id> variables;  // by the gather that each keeps
  for (Id id = 0; id < nodes.size(); ++id) {
    for (const auto& [later, reread] : rereads) {
      if (reread.loop != id) continue;
      const Type type = nodes[later].type;
      variables[reread.first] = kept.add({Op::variable, type, 0, {kept.add(Node::constant(type, 0)), kNone, kNone}});
    }
    Node node = nodes[id];
    for_each_operand(node, [&](Id& operand) { operand = moved[operand]; });
    if (rereads.contains(id)) node = {Op::read, node.type, 0, {variables[rereads[id].first], kNone, kNone}};
    moved[id] = kept.add(node);
    if (variables.contains(id)) kept.add({Op::assign, node.type, 0, {variables[id], moved[id], kNone}});
  }
  for (const Id result : function.results) kept.results.push_back(moved[result]);
  function.nodes = std::move(kept.nodes);
  function.results = std::move(kept.results);
}

}  // namespace upsweep::ir
