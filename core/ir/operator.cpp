#include "ir/operator.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <upsweep/maths.hpp>
#include <upsweep/value.hpp>
#include <utility>

#include "ir/evaluate.hpp"
#include "ir/subroutine.hpp"

namespace upsweep::ir {
namespace {

std::uint64_t extreme(Type type, bool largest) {
  return with_type(type, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    if constexpr (Limits::has_infinity) {
      return detail::to_number(largest ? Limits::infinity() : -Limits::infinity()).bits;
    } else {
      return detail::to_number(largest ? Limits::max() : Limits::min()).bits;
    }
  });
}

/// A field of the operator that is one operation on that field of its two operands.
struct Match {
  Op op;
  Type type;  ///< `boolean` where a wider field goes through `bool` and back.
};

/// Whether these are the numbers of a field's two parameters. Every built-in operator commutes, so either may be first.
bool are_sides_of(const Program& program, std::size_t field, std::size_t a, std::size_t b) {
  return std::min(a, b) == field && std::max(a, b) == field + program.fields.size();
}

std::optional<Match> match_field(const Program& program, std::size_t field) {
  const std::vector<Node>& nodes = program.combine.nodes;
  Node result = nodes[program.combine.results[field]];
  const bool through_bool = program.fields[field] != Type::boolean && result.op == cast_to(result.type) &&
                            nodes[result.operands[0]].type == Type::boolean;
  if (through_bool) result = nodes[result.operands[0]];
  if (!is_arithmetic(result.op) || operand_count(result.op) != 2) return std::nullopt;

  const auto parameter = [&](Id id) -> std::size_t {
    if (through_bool) {
      if (nodes[id].op != Op::is_nonzero) return SIZE_MAX;
      id = nodes[id].operands[0];
    }
    return nodes[id].op == Op::parameter ? nodes[id].number : SIZE_MAX;
  };
  if (!are_sides_of(program, field, parameter(result.operands[0]), parameter(result.operands[1]))) return std::nullopt;
  return Match{result.op, result.type};
}

/// Whether a field of the items and of any init is always 0 or 1.
bool has_only_truths(const Program& program, std::size_t field) {
  return std::ranges::all_of(std::array{&program.load, &program.init}, [&](const Function* source) {
    if (source->results.empty()) return true;
    const Node& result = source->nodes[source->results[field]];
    return result.op == cast_to(result.type) && source->nodes[result.operands[0]].type == Type::boolean;
  });
}

/// Whether a field is the nodes of `logaddexp`, on that field of the two operands.
bool is_logaddexp(const Program& program, std::size_t field) {
  const Type type = program.fields[field];
  const Function* pattern = is_float(type) ? find_subroutine(subroutine_of(detail::Maths::logaddexp, type)) : nullptr;
  if (pattern == nullptr) return false;

  std::vector<Id> counterparts(pattern->nodes.size(), kNone);
  counterparts[pattern->results.front()] = program.combine.results[field];
  std::array<std::size_t, 2> sides{};
  for (std::size_t id = counterparts.size(); id-- > 0;) {
    if (counterparts[id] == kNone) continue;
    Node wanted = pattern->nodes[id];
    const Node& found = program.combine.nodes[counterparts[id]];
    if (wanted.op != found.op) return false;
    if (wanted.op == Op::parameter) sides.at(std::exchange(wanted.number, found.number)) = found.number;
    // An operand takes its counterpart from its last user, and the others must agree.
    std::size_t next = 0;
    for_each_operand(wanted, [&](Id& operand) {
      if (counterparts[operand] == kNone) counterparts[operand] = found.operands[next];
      operand = counterparts[operand];
      ++next;
    });
    if (wanted != found) return false;
  }
  return are_sides_of(program, field, sides[0], sides[1]);
}

/// Whether this field and the next are the parts of a complex product.
bool is_complex_product(const Program& program, std::size_t re) {
  const std::size_t im = re + 1;
  const std::size_t fields = program.fields.size();
  if (im == fields) return false;
  const std::vector<Node>& nodes = program.combine.nodes;
  const auto is_term = [&](Id id, std::size_t of_left, std::size_t of_right) {
    if (nodes[id].op != Op::multiply) return false;
    const Node& a = nodes[nodes[id].operands[0]];
    const Node& b = nodes[nodes[id].operands[1]];
    return a.op == Op::parameter && b.op == Op::parameter && std::min(a.number, b.number) == of_left &&
           std::max(a.number, b.number) == of_right + fields;
  };
  const Node& real = nodes[program.combine.results[re]];
  const Node& imaginary = nodes[program.combine.results[im]];
  if (real.op != Op::subtract || imaginary.op != Op::add) return false;
  const auto is_sum = [&](Id first, Id second) { return is_term(first, re, im) && is_term(second, im, re); };
  return is_term(real.operands[0], re, re) && is_term(real.operands[1], im, im) &&
         (is_sum(imaginary.operands[0], imaginary.operands[1]) || is_sum(imaginary.operands[1], imaginary.operands[0]));
}

}  // namespace

std::optional<std::uint64_t> identity_of(Op op, Type type) {
  switch (op) {
    case Op::add:
    case Op::bit_or:
    case Op::bit_xor:
      return 0;
    case Op::multiply:
      return convert(1, Type::u8, type);
    case Op::bit_and:
      return convert(UINT64_MAX, Type::i64, type);
    case Op::min:
    case Op::max:
      return extreme(type, op == Op::min);
    case Op::fmin:
    case Op::fmax:
      return convert(detail::to_number(std::numeric_limits<float>::quiet_NaN()).bits, Type::f32, type);
    case Op::equal:
    case Op::not_equal:
      return type == Type::boolean ? std::optional<std::uint64_t>(op == Op::equal ? 1 : 0) : std::nullopt;
    default:
      return std::nullopt;
  }
}

bool ignores_order(std::optional<Op> op, std::span<const Type> fields) {
  return op == Op::min || op == Op::max || (op && std::ranges::none_of(fields, is_float));
}

Builtin builtin_of(const Program& program) {
  Builtin builtin;
  for (std::size_t field = 0; field < program.fields.size(); ++field) {
    const Type type = program.fields[field];
    if (is_logaddexp(program, field)) {
      builtin.identity.push_back(Node::constant(type, extreme(type, false)));
      builtin.op = std::nullopt;
      continue;
    }
    if (is_complex_product(program, field)) {
      builtin.identity.push_back(Node::constant(type, convert(1, Type::u8, type)));
      builtin.identity.push_back(Node::constant(type, 0));
      builtin.op = std::nullopt;
      ++field;
      continue;
    }
    const auto match = match_field(program, field);
    const auto bits = match ? identity_of(match->op, match->type) : std::nullopt;
    if (!match || !bits) return {};
    builtin.identity.push_back(Node::constant(type, convert(*bits, match->type, type)));
    if (match->type == type || has_only_truths(program, field)) builtin.ops.push_back(match->op);
    const bool is_alike = match->type == type && (field == 0 || builtin.op == match->op);
    builtin.op = is_alike ? std::optional(match->op) : std::nullopt;
  }
  return builtin;
}

void recognise_operator(Program& program) {
  const Builtin builtin = builtin_of(program);
  if (builtin.identity.size() != program.fields.size()) return;
  if (program.fields.size() == 1) program.builtin = builtin.op;
  if (program.seed != Seed::none) return;
  program.seed = Seed::identity;
  program.init = {};
  for (const Node& field : builtin.identity) program.init.results.push_back(program.init.add(field));
}

void tolerate_padding(Program& program) {
  std::ranges::for_each(program.totals, tolerate_padding);
  if (!program.combine.needs_real_items()) return;
  const auto fields = static_cast<std::uint16_t>(program.fields.size());
  program.fields.push_back(Type::boolean);
  for (Function* source : {&program.init, &program.load}) {
    if (!source->results.empty()) source->results.push_back(source->add(Node::constant(Type::boolean, 1)));
  }

  Function guarded;
  const Id left = guarded.add({Op::parameter, Type::boolean, fields});
  const Id right = guarded.add({Op::parameter, Type::boolean, static_cast<std::uint16_t>(2 * fields + 1)});
  const Id real = guarded.add({Op::bit_and, Type::boolean, 0, {left, right, kNone}});
  std::vector<Id> variables;
  for (std::size_t field = 0; field < fields; ++field) {
    const Type type = program.fields[field];
    variables.push_back(guarded.add({Op::variable, type, 0, {guarded.add(Node::constant(type, 0)), kNone, kNone}}));
  }
  const Id region = guarded.add({Op::when, Type::boolean, 0, {real, kNone, kNone}});
  const Id moved_by = region + 1;
  for (Node node : program.combine.nodes) {
    for_each_operand(node, [&](Id& operand) { operand += moved_by; });
    if (node.op == Op::parameter && node.number >= fields) ++node.number;
    guarded.add(node);
  }
  for (std::size_t field = 0; field < fields; ++field) {
    guarded.add(
        {Op::assign, program.fields[field], 0, {variables[field], program.combine.results[field] + moved_by, kNone}});
  }
  guarded.add({Op::end, Type::boolean, 0, {region, kNone, kNone}});
  for (const Id variable : variables) {
    guarded.results.push_back(guarded.add({Op::read, guarded.nodes[variable].type, 0, {variable, kNone, kNone}}));
  }
  guarded.results.push_back(real);
  program.combine = std::move(guarded);
}

}  // namespace upsweep::ir
