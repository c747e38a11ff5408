#include "ir/tape.hpp"

#include <algorithm>
#include <array>
#include <upsweep/detail/recorder.hpp>
#include <vector>

#include "ir/guarded_reads.hpp"
#include "ir/last_round.hpp"
#include "ir/prune.hpp"
#include "ir/simplifier.hpp"
#include "ir/subroutine.hpp"

namespace upsweep::ir {
namespace {

void note_result(Program& program, const Function& function, std::uint16_t number) {
  if (&function == &program.order) {
    program.order_form = static_cast<Order>(number);
  } else if (is_histogram(program.kind)) {
    program.builtin = static_cast<Op>(number);
  } else if (number == kIsPosition) {
    program.has_positions = true;
  } else if (number != 0) {
    program.marking = static_cast<Marking>(number);
  }
}

/// Adds the nodes of the subroutine that `call` names, and returns its result.
Id expand(const Tape& tape, const Node& call, std::span<const Id> moved, Simplifier& simplifier) {
  std::vector<Id> passed;
  for_each_operand(call, [&](Id operand) {
    if (tape.nodes[operand].op == Op::operands) {
      for_each_operand(tape.nodes[operand], [&](Id inner) { passed.push_back(moved[inner]); });
    } else {
      passed.push_back(moved[operand]);
    }
  });
  const Function& subroutine = *find_subroutine(static_cast<Subroutine>(call.number));
  std::vector<Id> own;
  for (Node node : subroutine.nodes) {
    for_each_operand(node, [&](Id& operand) { operand = own[operand]; });
    own.push_back(node.op == Op::parameter ? passed[node.number] : simplifier.add(node));
  }
  return own[subroutine.results.front()];
}

/// A gather or scatter at the item's own index has been found safe to run as a stream.
Node without_own_index(Node node, std::span<const Slot> slots) {
  if ((node.op == Op::load || node.op == Op::store) && is_stream(slots[node.number].role)) {
    node.operands[kIndexOperand] = kNone;
    if (node.op == Op::load) node.operands[kValueOperand] = kNone;
  }
  return node;
}

Program simplified(const Tape& tape) {
  Program program;
  program.kind = tape.kind;
  program.layout = tape.layout;
  program.slots.assign(tape.slots.begin(), tape.slots.end());

  const std::array stages = program.functions();
  std::vector<Id> moved(tape.nodes.size(), kNone);
  for (std::size_t id = 0; id < tape.nodes.size();) {
    Function& function = *stages.at(tape.nodes[id].number);
    Simplifier simplifier(function);
    for (++id; id < tape.nodes.size() && tape.nodes[id].op != Op::begin; ++id) {
      Node node = tape.nodes[id];
      if (node.op == Op::call) moved[id] = expand(tape, node, moved, simplifier);
      if (node.op == Op::call || node.op == Op::operands) continue;
      for_each_operand(node, [&](Id& operand) { operand = moved[operand]; });
      if (node.op == Op::result) {
        function.results.push_back(node.operands[0]);
        note_result(program, function, node.number);
        continue;
      }
      if (node.op == Op::argument) program.arguments = std::max<std::size_t>(program.arguments, node.number + 1U);
      moved[id] = simplifier.add(without_own_index(node, program.slots));
    }
  }

  for (const Id result : program.load.results) program.fields.push_back(program.load.nodes[result].type);
  if (!program.init.results.empty()) program.seed = Seed::init;
  return program;
}

/// For a reduce that has nothing to give for no items.
void report_no_items(Function& count) {
  const Id items = count.results.front();
  const Id is_empty = count.add({Op::is_zero, Type::boolean, 0, {items, kNone, kNone}});
  const Id region = count.add({Op::when, Type::boolean, 0, {is_empty, kNone, kNone}});
  count.add({Op::fault, Type::boolean, 0, {items, items, kNone}, 0, Cause::no_items});
  count.add({Op::end, Type::boolean, 0, {region, kNone, kNone}});
}

Program lower(const Tape& tape, std::vector<Program> totals) {
  Program program = simplified(tape);
  program.totals = std::move(totals);
  for (const Program& total : program.totals) program.arguments = std::max(program.arguments, total.arguments);
  for (Function* function : program.functions()) keep_last_reads(*function);
  prune(program);
  for (Function* function : program.functions()) defer_guarded_reads(*function);
  if (!program.combine.results.empty() || program.fields.empty()) recognise_operator(program);
  const bool is_reduce = combines(program.kind) && !stores_each_item(program.kind);
  if (is_reduce && program.has_count_of_items() && program.seed == Seed::none) report_no_items(program.count);
  return program;
}

}  // namespace

Program lower(const Tape& tape) {
  std::vector<Program> totals;
  auto start = tape.nodes.begin();
  for (auto node = start; node != tape.nodes.end(); ++node) {
    if (*node != kEndOfTotals) continue;
    totals.push_back(lower({Kind::reduce, Layout::rows, {start, node}, tape.slots}, {}));
    start = node + 1;
  }
  return lower({tape.kind, tape.layout, {start, tape.nodes.end()}, tape.slots}, std::move(totals));
}

Builtin builtin_of(const Tape& tape) { return builtin_of(simplified(tape)); }

}  // namespace upsweep::ir
