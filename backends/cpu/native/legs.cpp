#include "cpu/native/legs.hpp"

#include <algorithm>
#include <utility>

#include "ir/prune.hpp"

namespace upsweep::cpu {
namespace {

using ir::Id;
using ir::Node;
using ir::Op;
using Marks = std::vector<bool>;

/// A constant that would end a leg sooner than every 2^kLeastHeight items is not followed.
constexpr unsigned kLeastHeight = 4;

bool is_steady(Slope slope) { return slope <= Slope::level; }
bool is_indexed(const Node& node) { return ir::has_slot(node.op) && node.operands[ir::kIndexOperand] != ir::kNone; }

/// Adds the operands of the marked nodes, and theirs.
Marks with_operands(const ir::Function& function, Marks marks) {
  for (std::size_t id = marks.size(); id-- > 0;) {
    if (marks[id]) ir::for_each_operand(function.nodes[id], [&](Id operand) { marks[operand] = true; });
  }
  return marks;
}

class Survey {
 public:
  /// It makes guesses, and ends legs at quotients, only for the `wanted` nodes.
  Survey(const ir::Function& function, std::span<const ir::Slot> slots, const Marks& wanted)
      : function_(function), slots_(slots), slopes_(function.nodes.size()), is_dense_(function.nodes.size()) {
    const bool scatters =
        std::ranges::any_of(function.nodes, [](const Node& node) { return ir::is_store(node.op) && is_indexed(node); });
    for (Id id = 0; id < slopes_.size(); ++id) {
      const Node& node = function.nodes[id];
      if (node.op == Op::end) regions_.pop_back();
      slopes_[id] = slope_of(id, wanted[id]);
      is_dense_[id] = is_dense(node);
      if (ir::opens_region(node.op)) regions_.push_back(id);
      may_have_stored_ |= (ir::is_store(node.op) && is_indexed(node)) || (scatters && node.op == Op::loop);
    }
  }

  [[nodiscard]] const std::vector<Slope>& slopes() const { return slopes_; }
  /// Whether the node reads or writes neighbouring items.
  [[nodiscard]] bool is_dense(Id id) const { return is_dense_[id]; }

  /// Whether legs spare the node a scalar step.
  [[nodiscard]] bool gains(Id id) const {
    const Node& node = function_.nodes[id];
    if (is_dense_[id] || slopes_[id] == Slope::unknown || slopes_[id] == Slope::uniform) return is_dense_[id];
    return is_indexed(node) || node.op == Op::divide || node.op == Op::remainder || known_division(function_, id);
  }

 private:
  [[nodiscard]] Slope slope(Id id) const { return id == ir::kNone ? Slope::uniform : slopes_[id]; }

  [[nodiscard]] bool is_constant_below(Id id, std::uint64_t limit) const {
    return function_.nodes[id].op == Op::constant && function_.nodes[id].bits() < limit;
  }

  /// A stream is read before anything is stored, and a vector of narrow items cannot be stored under a mask.
  [[nodiscard]] bool is_dense(const Node& node) const {
    if (!is_indexed(node) || slope(node.operands[ir::kIndexOperand]) != Slope::rising) return false;
    if (node.op == Op::load) return !may_have_stored_;
    const auto is_level = [&](Id region) {
      return function_.nodes[region].op == Op::when && is_steady(slope(function_.nodes[region].operands[0]));
    };
    return node.op == Op::store && !slots_[node.number].has_members && std::ranges::all_of(regions_, is_level);
  }

  [[nodiscard]] Slope slope_of(Id id, bool is_wanted) const {
    const Node& node = function_.nodes[id];
    if (node.op == Op::constant || node.op == Op::argument || node.op == Op::size) return Slope::uniform;
    if (node.op == Op::index) return Slope::rising;
    const Slope steepest = std::max({slope(node.operands[0]), slope(node.operands[1]), slope(node.operands[2])});
    if (node.op == Op::load) {
      if (slots_[node.number].role == ir::Role::scalar) return Slope::uniform;
      const bool can_move = is_indexed(node) && !may_have_stored_ && (regions_.empty() || !ir::can_fault(node));
      return can_move && is_steady(steepest) ? Slope::level : Slope::unknown;
    }
    if (!ir::is_arithmetic(node.op)) return Slope::unknown;
    if (const auto division = known_division(function_, id); division && slope(division->dividend) == Slope::rising) {
      const bool is_known = slope(division->multiplier) == Slope::uniform &&
                            slope(division->first_shift) == Slope::uniform &&
                            slope(division->second_shift) == Slope::uniform;
      return is_wanted && is_known && !is_constant_below(division->second_shift, kLeastHeight) ? Slope::level
                                                                                               : Slope::unknown;
    }
    if (steepest != Slope::rising) return steepest;
    const Slope certain = certain_slope(node);
    return certain == Slope::unknown && is_wanted ? guessed_slope(node) : certain;
  }

  // In these two, some operand rises, and none is unknown.
  [[nodiscard]] Slope certain_slope(const Node& node) const {
    const bool both_rise = slope(node.operands[0]) == slope(node.operands[1]);
    switch (node.op) {
      case Op::add:
        return both_rise ? Slope::unknown : Slope::rising;
      case Op::subtract:
        if (both_rise) return Slope::level;
        return is_steady(slope(node.operands[1])) ? Slope::rising : Slope::unknown;
      case Op::to_integer:
        return ir::size_of(node.type) > 1 ? Slope::rising : Slope::unknown;
      case Op::select:
        return both_rise ? Slope::rising : Slope::unknown;
      case Op::equal:
      case Op::not_equal:
      case Op::less:
      case Op::less_equal:
      case Op::is_zero:
      case Op::is_nonzero:
        return Slope::level;
      default:
        return Slope::unknown;
    }
  }

  [[nodiscard]] Slope guessed_slope(const Node& node) const {
    if (slope(node.operands[0]) == slope(node.operands[1])) return Slope::unknown;
    const Id other = node.operands[slope(node.operands[0]) == Slope::rising ? 1 : 0];
    const bool is_first = other == node.operands[1];
    switch (node.op) {
      case Op::abs:
      case Op::min:
      case Op::max:
      case Op::select:
        return Slope::rising;
      case Op::bit_and:
        return is_constant_below(other, 1U << kLeastHeight) ? Slope::unknown : Slope::rising;
      case Op::shift_right:
        return is_first && !is_constant_below(other, kLeastHeight + 1) ? Slope::level : Slope::unknown;
      case Op::divide:
        return is_first ? Slope::level : Slope::unknown;
      case Op::remainder:
        return is_first ? Slope::rising : Slope::unknown;
      case Op::bit_xor:
      case Op::multiply:
        return is_first && is_remainder(node.operands[0]) ? Slope::rising : Slope::unknown;
      default:
        return Slope::unknown;
    }
  }

  /// A remainder is found as a magnitude, and then gets its sign by a product or an exclusive or.
  [[nodiscard]] bool is_remainder(Id id) const {
    const Node& node = function_.nodes[id];
    if (node.op == Op::to_integer) return is_remainder(node.operands[0]);
    return node.op == Op::remainder || (node.op == Op::subtract && slope(node.operands[1]) == Slope::level);
  }

  const ir::Function& function_;
  std::span<const ir::Slot> slots_;
  std::vector<Slope> slopes_;
  Marks is_dense_;
  std::vector<Id> regions_;
  bool may_have_stored_ = false;
};

Node placeholder(const Node& node) { return {Op::argument, node.type}; }

/// Replaces each `when` that has a level condition and does nothing but report faults. The head guesses that it is
/// false.
void drop_reports(Legs& legs) {
  std::vector<Node>& nodes = legs.inside.nodes;
  for (Id id = 0; id < nodes.size(); ++id) {
    if (nodes[id].op != Op::when || !is_steady(legs.slopes[nodes[id].operands[0]])) continue;
    const auto first = nodes.begin() + id;
    const auto last = nodes.begin() + ir::end_of(legs.inside, id);
    if (std::any_of(first, last, [](const Node& n) { return ir::is_store(n.op) || n.op == Op::assign; })) continue;
    std::transform(first, last + 1, first, placeholder);
  }
}

}  // namespace

std::optional<KnownDivision> known_division(const ir::Function& function, Id quotient) {
  const auto operands = [&](Id id, Op op) {
    const bool is_op = id != ir::kNone && function.nodes[id].op == op;
    return is_op ? std::pair(function.nodes[id].operands[0], function.nodes[id].operands[1])
                 : std::pair(ir::kNone, ir::kNone);
  };
  const auto [sum, second_shift] = operands(quotient, Op::shift_right);
  auto [high, half] = operands(sum, Op::add);
  if (high > half) std::swap(high, half);
  const auto [rest, first_shift] = operands(half, Op::shift_right);
  const auto [dividend, multiplier] = operands(high, Op::multiply_high);
  if (dividend == ir::kNone || operands(rest, Op::subtract) != std::pair(dividend, high)) return std::nullopt;
  return KnownDivision{dividend, multiplier, first_shift, second_shift};
}

std::optional<Legs> Legs::of(const ir::Function& function, std::span<const ir::Slot> slots) {
  const std::size_t count = function.nodes.size();
  const Survey bold(function, slots, Marks(count, true));
  Marks wanted(count);
  for (Id id = 0; id < count; ++id) {
    if (bold.gains(id)) wanted[bold.is_dense(id) ? function.nodes[id].operands[ir::kIndexOperand] : id] = true;
  }
  if (std::ranges::count(wanted, true) == 0) return std::nullopt;
  const Survey survey(function, slots, with_operands(function, std::move(wanted)));

  Legs legs{survey.slopes(), Marks(count), function, {slots.begin(), slots.end()}};
  for (Id id = 0; id < count; ++id) {
    Node& node = legs.inside.nodes[id];
    legs.is_in_head[id] = legs.slopes[id] != Slope::unknown;
    if (legs.slopes[id] == Slope::level) node = placeholder(node);
    if (legs.slopes[id] == Slope::rising) node = {Op::index, node.type};
    if (!survey.is_dense(id)) continue;
    node.operands[ir::kIndexOperand] = ir::kNone;
    if (node.op == Op::store) continue;
    node.operands[ir::kValueOperand] = ir::kNone;
    legs.slots.push_back(slots[node.number]);
    legs.slots.back().role = ir::Role::read;
    legs.slots.back().reversed = false;
    node.number = static_cast<std::uint16_t>(legs.slots.size() - 1);
  }
  legs.is_in_head = with_operands(function, std::move(legs.is_in_head));
  drop_reports(legs);
  const Marks live = ir::live_nodes(legs.inside);
  for (Id id = 0; id < count; ++id) {
    if (!live[id]) legs.inside.nodes[id] = placeholder(function.nodes[id]);
  }
  return legs;
}

}  // namespace upsweep::cpu
