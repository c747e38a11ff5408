// Each reduce gets its items from a map before it, unless they lie in a buffer. A later map that would work those items
// out again reads them too. What a map works out from totals alone goes to a map of the rows, whose results are spread
// over a tile before it runs. So a map of the items is one vector loop, however short the rows are.

#include "cpu/totals/stages.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "ir/prune.hpp"
#include "ir/simplifier.hpp"

namespace upsweep::cpu {
namespace {

using ir::Id;
using ir::kNone;
using ir::Node;
using ir::Op;
using ir::Role;
using Holds = Passage::Holds;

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
    for (Node node : function.nodes) {
      ir::for_each_operand(node, [&](Id& operand) { operand = numbers[operand]; });
      numbers.push_back(simplifier_.add(node));
    }
    return numbers;
  }

 private:
  ir::Function all_;
  ir::Simplifier simplifier_{all_};
};

/// How often a value changes.
enum class Pace : std::uint8_t { never, each_row, each_item };

class Builder {
 public:
  Builder(Stages& stages, const ir::Program& program) : stages_(stages), slots_(program.slots) {
    for (std::size_t s = 0; s < slots_.size(); ++s) {
      if (slots_[s].role == Role::total) stages_.passages.push_back({s, Holds::rows});
    }
  }

  void add(ir::Program program, std::span<ir::Program> later) {
    if (!ir::loads(program.kind)) {
      add_map(std::move(program));
      return;
    }
    if (!is_plain(program.load)) add_map(split_off_load(program, later));
    stages_.programs.push_back(std::move(program));
  }

  /// Gives each slot the role that it has in each stage. One that a stage does not touch is no stream.
  void set_roles() {
    for (ir::Program& stage : stages_.programs) {
      stage.slots = slots_;
      for (ir::Slot& slot : stage.slots) slot.role = Role::gather;
      for (const ir::Function* function : stage.functions()) {
        for (const Node& node : function->nodes) {
          if (!ir::has_slot(node.op)) continue;
          const Role own = node.op == Op::store ? Role::write : Role::read;
          stage.slots[node.number].role = slots_[node.number].role == Role::total ? own : slots_[node.number].role;
        }
      }
    }
  }

 private:
  static bool is_plain(const ir::Function& load) {
    return std::ranges::all_of(
        load.nodes, [](const Node& node) { return node.op == Op::load && node.operands[ir::kIndexOperand] == kNone; });
  }

  /// Returns the node that reads it.
  Node add_passage(ir::Type type, Holds holds, std::size_t source_slot = 0) {
    const auto source = std::ranges::find(stages_.passages, source_slot, &Passage::slot) - stages_.passages.begin();
    stages_.passages.push_back({slots_.size(), holds, static_cast<std::size_t>(source)});
    slots_.push_back({.item_bytes = static_cast<std::uint16_t>(ir::size_of(type)), .role = Role::total});
    return {Op::load, type, static_cast<std::uint16_t>(slots_.size() - 1)};
  }

  static void write(ir::Function& function, const Node& read, Id value) {
    function.add({Op::store, read.type, read.number, {kNone, value, kNone}});
  }

  ir::Program split_off_load(ir::Program& reduce, std::span<ir::Program> later) {
    ir::Program map;
    map.layout = ir::Layout::rows;
    map.store = std::exchange(reduce.load, {});
    for (const ir::Type type : reduce.fields)
      reduce.load.results.push_back(reduce.load.add(add_passage(type, Holds::items)));

    ValueNumbers numbers;
    const std::vector<Id> own = numbers.of(map.store);
    for (ir::Program& stage : later) {
      ir::Function* const function = item_function(stage);
      if (function == nullptr) continue;
      const std::vector<Id> theirs = numbers.of(*function);
      for (Id id = 0; id < theirs.size(); ++id) {
        const auto same = std::ranges::find(map.store.results, theirs[id], [&](Id result) { return own[result]; });
        if (same == map.store.results.end() || !ir::is_arithmetic(function->nodes[id].op)) continue;
        function->nodes[id] = reduce.load.nodes.begin()[same - map.store.results.begin()];
      }
      *function = ir::pruned(std::move(*function));
    }

    for (std::size_t f = 0; f < reduce.fields.size(); ++f) write(map.store, reduce.load.nodes[f], map.store.results[f]);
    map.store.results.clear();
    return map;
  }

  [[nodiscard]] std::vector<Pace> paces_in(const ir::Function& function) const {
    std::vector<Pace> paces;
    for (const Node& node : function.nodes) {
      const Role role = node.op == Op::load ? slots_[node.number].role : Role::read;
      Pace pace = Pace::never;
      if (ir::is_arithmetic(node.op)) {
        ir::for_each_operand(node, [&](Id operand) { pace = std::max(pace, paces[operand]); });
      } else if (role == Role::total && node.operands[ir::kIndexOperand] != kNone) {
        pace = Pace::each_row;
      } else if (node.op != Op::constant && node.op != Op::argument && role != Role::scalar) {
        pace = Pace::each_item;
      }
      paces.push_back(pace);
    }
    return paces;
  }

  /// Gives the map of the rows that takes the work which is the same along a row. It may have nothing to do.
  ir::Program split_off_rows(ir::Function& of_items) {
    const std::vector<Pace> paces = paces_in(of_items);
    ir::Program rows;
    rows.layout = ir::Layout::each_row;
    std::vector<bool> is_wanted(paces.size());
    for (Id id = 0; id < paces.size(); ++id) {
      Node node = of_items.nodes[id];
      if (paces[id] == Pace::each_item) {
        ir::for_each_operand(node, [&](Id operand) { is_wanted[operand] = paces[operand] == Pace::each_row; });
        node = Node::constant(node.type, 0);
      }
      if (node.op == Op::load) node.operands = {kNone, kNone, kNone};
      rows.store.add(node);
    }
    for (Id id = 0; id < paces.size(); ++id) {
      if (!is_wanted[id]) continue;
      Node source = of_items.nodes[id];
      if (source.op != Op::load) write(rows.store, source = add_passage(source.type, Holds::rows), id);
      of_items.nodes[id] = add_passage(source.type, Holds::spread, source.number);
    }
    of_items = ir::pruned(std::move(of_items));
    rows.store = ir::pruned(std::move(rows.store));
    return rows;
  }

  void add_map(ir::Program map) {
    if (map.layout == ir::Layout::rows) {
      ir::Program rows = split_off_rows(map.store);
      if (!rows.store.nodes.empty()) stages_.programs.push_back(std::move(rows));
    }
    stages_.programs.push_back(std::move(map));
  }

  Stages& stages_;
  std::vector<ir::Slot> slots_;
};

}  // namespace

Stages::Stages(ir::Program program) {
  Builder builder(*this, program);
  std::vector<ir::Program> all = std::exchange(program.totals, {});
  all.push_back(std::move(program));
  for (std::size_t p = 0; p < all.size(); ++p) builder.add(std::move(all[p]), std::span(all).subspan(p + 1));
  builder.set_roles();
}

}  // namespace upsweep::cpu
