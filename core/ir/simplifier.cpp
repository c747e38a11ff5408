#include "ir/simplifier.hpp"

#include <algorithm>
#include <bit>

namespace upsweep::ir {
namespace {

/// Whether the low bits of the result depend only on the low bits of the operands.
bool commutes_with_truncation(Op op) {
  return op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::bit_and || op == Op::bit_or ||
         op == Op::bit_xor;
}

}  // namespace

Id Simplifier::add(const Node& node) {
  std::optional<Id> simpler;
  if (node.op == Op::to_integer) simpler = narrow_arithmetic(node);
  if (node.op == Op::is_nonzero) simpler = narrow_to_bool(node);
  if (node.op == Op::select) simpler = select_as_extreme(node);
  return simpler ? *simpler : intern(node);
}

std::optional<Id> Simplifier::converted_from(Id id) const {
  const Node node = at(id);
  if (node.op != Op::to_integer || is_float(at(node.operands[0]).type)) return std::nullopt;
  return node.operands[0];
}

Id Simplifier::intern(const Node& node) {
  // A loop may hold a store, which then comes before the loop's reads in its next round.
  if (is_store(node.op) || node.op == Op::loop) ++stores_;
  while (node.op == Op::end && !in_order_.empty() && known_[in_order_.back()] > node.operands[0]) {
    known_.erase(in_order_.back());
    in_order_.pop_back();
  }
  if (node.op > Op::load) return function_.add(node);

  // A store may change what a gather reads, so gathers on its two sides stay apart.
  const bool gathers = node.op == Op::load && node.operands[kIndexOperand] != kNone;
  const auto words = std::bit_cast<std::array<std::uint32_t, 5>>(node);
  const Key key = {words[0], words[1], words[2], words[3], words[4], gathers ? stores_ : 0};
  const auto [entry, is_new] = known_.try_emplace(key);
  if (is_new) {
    entry->second = function_.add(node);
    in_order_.push_back(key);
  }
  return entry->second;
}

Id Simplifier::truncate(Id value, Type type) {
  const Id source = converted_from(value).value_or(value);
  return at(source).type == type ? source : intern({Op::to_integer, type, 0, {source, kNone, kNone}});
}

std::optional<Id> Simplifier::narrow_arithmetic(const Node& cast) {
  const Node wide = at(cast.operands[0]);
  if (is_float(wide.type) || wide.type == Type::boolean || size_of(wide.type) < size_of(cast.type)) return std::nullopt;
  if (!commutes_with_truncation(wide.op)) return truncate(cast.operands[0], cast.type);

  const auto is_leaf = [&](Id id) { return converted_from(id) || at(id).op == Op::argument; };
  if (!is_leaf(wide.operands[0]) || !is_leaf(wide.operands[1])) return std::nullopt;
  return intern(
      {wide.op, cast.type, 0, {truncate(wide.operands[0], cast.type), truncate(wide.operands[1], cast.type), kNone}});
}

std::optional<Id> Simplifier::narrow_to_bool(const Node& test) {
  const auto as_bool = [&](Id id) -> std::optional<Id> {
    const Id source = converted_from(id).value_or(id);
    return at(source).type == Type::boolean ? std::optional(source) : std::nullopt;
  };
  if (const auto same = as_bool(test.operands[0])) return same;

  const Node wide = at(test.operands[0]);
  if (!commutes_with_truncation(wide.op)) return std::nullopt;
  const auto a = as_bool(wide.operands[0]);
  const auto b = as_bool(wide.operands[1]);
  if (!a || !b) return std::nullopt;
  Op op = wide.op;
  if (op == Op::add) op = Op::bit_or;
  if (op == Op::multiply) op = Op::bit_and;
  if (op == Op::subtract) op = Op::bit_xor;
  return intern({op, Type::boolean, 0, {*a, *b, kNone}});
}

// Only for integers: on floats, `a < b ? a : b` and `min` differ at NaN and at zero.
std::optional<Id> Simplifier::select_as_extreme(const Node& select) {
  const Node test = at(select.operands[2]);
  if (is_float(select.type) || (test.op != Op::less && test.op != Op::less_equal)) return std::nullopt;
  const auto [lower, higher, none] = test.operands;
  if (select.operands[0] == lower && select.operands[1] == higher)
    return intern({Op::min, select.type, 0, test.operands});
  if (select.operands[0] == higher && select.operands[1] == lower)
    return intern({Op::max, select.type, 0, test.operands});
  return std::nullopt;
}

}  // namespace upsweep::ir
