#include "cpu/native/leg_writer.hpp"

#include <fmt/core.h>

#include "cpu/native/loop_writer.hpp"

namespace upsweep::cpu {
namespace {

using codegen::variable;
using fmt::format;
using ir::Id;
using ir::Op;

/// The leg has at most so many items after its first. A difference that wraps only ends it early, if at all.
std::string limit(std::string_view items) { return format("    more = least(more, {});\n", items); }
std::string up_to(std::string_view value, std::string_view bound) {
  return limit(format("(u64){} - {}", bound, value));
}
std::string below(std::string_view value, std::string_view bound) {
  return limit(format("(u64){} - {} - 1", bound, value));
}
std::string guess(std::string_view condition) { return format("    holds &= {};\n", condition); }

class LegWriter {
 public:
  LegWriter(const Speller& speller, const Legs& legs)
      : speller_(speller), legs_(legs), must_not_wrap_(legs.slopes.size()) {
    for (Id id = 0; id < legs.slopes.size(); ++id) {
      if (!legs.is_in_head[id] || ignores_wrapping(node(id))) continue;
      ir::for_each_operand(node(id), [&](Id operand) { must_not_wrap_[operand] = true; });
    }
  }

  /// What is worked out once for all legs.
  [[nodiscard]] std::string divisors() const {
    std::string text;
    for (Id id = 0; id < legs_.slopes.size(); ++id) {
      if (const auto division = division_at(id)) {
        text += format("  const u64 divisor{} = divisor_of(v{}, v{} + v{}, {});\n", id, division->multiplier,
                       division->first_shift, division->second_shift, 8 * ir::size_of(node(id).type));
      }
    }
    return text;
  }

  /// Works out the leg's first item, `i`, and from that `more` and `holds`.
  [[nodiscard]] std::string head() const {
    std::string text;
    for (Id id = 0; id < legs_.slopes.size(); ++id) {
      const ir::Node& inside = legs_.inside.nodes[id];
      if (legs_.is_in_head[id] && legs_.slopes[id] != Slope::uniform) text += speller_.statement(id);
      if (legs_.slopes[id] == Slope::rising || legs_.slopes[id] == Slope::level) text += conditions(id);
      if (inside.op == Op::index)
        text += format("    const u{0} base{1} = v{1} - i;\n", 8 * ir::size_of(inside.type), id);
      if (ir::has_slot(inside.op) && inside != node(id)) text += dense_access(id);
      if (node(id).op == Op::when && inside.op != Op::when && legs_.slopes[node(id).operands[0]] != Slope::unknown)
        text += guess(format("!v{}", node(id).operands[0]));
    }
    return text;
  }

 private:
  [[nodiscard]] const ir::Node& node(Id id) const { return speller_.function.nodes[id]; }
  [[nodiscard]] bool rises(Id id) const { return id != ir::kNone && legs_.slopes[id] == Slope::rising; }

  /// Whether the node's bits follow its slope even where an operand wraps.
  [[nodiscard]] bool ignores_wrapping(const ir::Node& at) const {
    if (at.op == Op::to_integer) return ir::size_of(at.type) <= ir::size_of(node(at.operands[0]).type);
    return at.op == Op::add || at.op == Op::subtract;
  }

  [[nodiscard]] std::optional<KnownDivision> division_at(Id id) const {
    const auto division = known_division(speller_.function, id);
    return division && legs_.slopes[id] == Slope::level && rises(division->dividend) ? division : std::nullopt;
  }

  [[nodiscard]] std::string dense_access(Id id) const {
    const ir::Node& access = node(id);
    const std::string index = variable(access.operands[ir::kIndexOperand]);
    const std::string size = format("size{}", access.number);
    const bool reads = access.op == Op::load;
    return guess(format("{} < {}", index, size)) + below(index, size) +
           format("    u8* const {} = (u8*)((u64)buffer{} + ({} - i{}) * {});\n",
                  reads ? format("buffer{}", legs_.inside.nodes[id].number) : format("base{}", id), access.number,
                  index, reads ? " - first" : "", speller_.slots[access.number].item_bytes);
  }

  /// Those under which the node has its slope.
  [[nodiscard]] std::string conditions(Id id) const {
    if (const auto division = division_at(id))
      return below(format("(v{} - v{} * divisor{})", division->dividend, id, id), format("divisor{}", id));
    const ir::Node& at = node(id);
    const bool first_rises = rises(at.operands[0]);
    const bool may_wrap = rises(id) && (at.op == Op::add || at.op == Op::subtract || at.op == Op::to_integer);
    if (may_wrap) return must_not_wrap_[id] ? up_to(variable(id), format("{:#x}ULL", ir::highest(at.type))) : "";
    if (first_rises == rises(at.operands[1])) return "";

    const std::string rising = variable(at.operands[first_rises ? 0 : 1]);
    const Id other = at.operands[first_rises ? 1 : 0];
    const std::string level = other == ir::kNone ? "0" : variable(other);
    switch (at.op) {
      case Op::less:
        return first_rises ? below(rising, level) : up_to(rising, level);
      case Op::less_equal:
        return first_rises ? up_to(rising, level) : below(rising, level);
      case Op::min:
        return guess(format("{} <= {}", rising, level)) + up_to(rising, level);
      case Op::max:
      case Op::abs:
        return guess(format("{} >= {}", rising, level)) + below(rising, level);
      case Op::select:
        return guess(format("{}v{}", first_rises ? "" : "!", at.operands[2]));
      case Op::bit_and:
        return guess(format("({0} & ((u64){0} + 1)) == 0", level)) + limit(format("~(u64){} & {}", rising, level));
      case Op::shift_right:
        return limit(format("~(u64){} & first_bits({} & {})", rising, level, ir::size_of(at.type) == 8 ? 63 : 31));
      case Op::divide:
      case Op::remainder:
        return guess(format("{} >= 0 && {} > 0", rising, level)) +
               below(format("({1} > 0 ? (u64){0} % {1} : 0)", rising, level), level);
      case Op::bit_xor:
        return guess(level + " == 0");
      case Op::multiply:
        return guess(level + " == 1");
      default:  // a test for equality
        return up_to(rising, level) + below(rising, level);
    }
  }

  const Speller& speller_;
  const Legs& legs_;
  std::vector<bool> must_not_wrap_;
};

}  // namespace

std::string legs_text(const Speller& speller, const CompilableRoutine::WithinLeg& within, std::string_view otherwise) {
  const LegWriter writer(speller, within.legs);
  const Speller inside{speller.printer, within.legs.inside, within.legs.slots, speller.outputs, true};
  return format(
      "{}  for (i64 begin = from, end, legs = 0; begin < to; begin = end) {{\n"
      "    const i64 i = begin;\n    u64 more = to - begin - 1;\n    boolean holds = 1;\n{}"
      "    end = begin + 1 + more;\n"
      "    if (are_too_short(++legs, end - from)) holds = 0, end = to;\n"
      "    if (!holds) {{\n      {}\n      continue;\n    }}\n{}  }}\n",
      writer.divisors(), writer.head(), otherwise, loops_text(inside, within.routine, within.loops));
}

}  // namespace upsweep::cpu
