#include "cpu/native/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace upsweep::cpu {
namespace {

using codegen::variable;
using fmt::format;
using ir::Op;

bool tests_lowest_bit(const ir::Function& function, const ir::Node& node) {
  if (node.op != Op::is_nonzero || function.nodes[node.operands[0]].op != Op::bit_and) return false;
  const ir::Node& mask = function.nodes[function.nodes[node.operands[0]].operands[1]];
  return mask.op == Op::constant && mask.bits() == 1;
}

std::string spell_access(const Speller& speller, ir::Id id, bool is_in_range) {
  const ir::Node& node = speller.function.nodes[id];
  const ir::Slot& slot = speller.slots[node.number];
  const auto item = [&](std::string_view origin, std::string_view position) {
    return spell_item(node, slot, origin, position);
  };
  const std::string buffer = format("buffer{}", node.number);
  const ir::Id value = node.operands[ir::kValueOperand];
  if (slot.role == ir::Role::scalar) return spell_uniform(node);
  if (slot.role == ir::Role::read) {
    constexpr std::array kShifts = {" - back", "", " + ahead"};
    const std::string position = format("first + i{}", kShifts.at(static_cast<std::size_t>(node.shift + 1)));
    return item(buffer, slot.reversed ? format("-1 - ({})", position) : position);
  }
  if (slot.role == ir::Role::write) {
    const auto output = std::ranges::find(speller.outputs, node.number, [](auto& o) { return o.step.node.number; });
    const std::string origin = format("out{}", output - speller.outputs.begin());
    return format("{} = {};", item(origin, slot.reversed ? "count - 1 - i" : "i"), variable(value));
  }
  if (node.operands[ir::kIndexOperand] == ir::kNone)
    return format("{} = {};", item(format("base{}", id), "i"), variable(value));

  const std::string index = variable(node.operands[ir::kIndexOperand]);
  const std::string place = item(buffer, index);
  const std::string check =
      ir::can_fault(node) ? format("is_in_range(c, {}, {}, size{})", static_cast<int>(node.cause), index, node.number)
                          : format("__builtin_expect({} < size{}, 1)", index, node.number);
  const std::string in_range = is_in_range ? "1" : check;
  if (node.op == Op::store) return format("if ({}) {} = {};", in_range, place, variable(value));
  if (node.op == Op::load) return format("{} ? {} : {}", in_range, place, value == ir::kNone ? "0" : variable(value));
  if (node.op == Op::atomic_add) {
    return format("{} ? add_to_u{}(&{}, {}, is_alone) : 0", in_range, 8 * ir::size_of(node.type), place,
                  variable(value));
  }
  const ir::Id expected = node.operands[ir::kExpectedOperand];
  return format("{} ? {}_{}(&{}, {}, {}, is_alone) : 0", in_range, ir::name_of_atomic(node.op), ir::name_of(node.type),
                place, variable(value), expected == ir::kNone ? "0" : variable(expected));
}

std::string spell(const Speller& speller, ir::Id id, bool is_in_range) {
  const ir::Node& node = speller.function.nodes[id];
  switch (node.op) {
    case Op::index:
      return speller.is_within_leg ? format("base{0} + (u{1})i", id, 8 * ir::size_of(node.type)) : "first + i";
    case Op::parameter:
      return format("in{}[i]", node.number);
    case Op::argument:
      return spell_uniform(node);
    case Op::size:
      return format("size{}", node.number);
    case Op::fault:
      return format("report(c, {}, {}, {});", static_cast<int>(node.cause), variable(node.operands[0]),
                    variable(node.operands[1]));
    default:
      return spell_access(speller, id, is_in_range);
  }
}

}  // namespace

std::string spell_uniform(const ir::Node& node) {
  const std::string_view type = ir::name_of(node.type);
  if (node.op == Op::argument) return format("from_bits_{}(c->arguments[{}])", type, node.number);
  if (node.op == Op::size) return format("c->buffers[{}].count", node.number);
  return format("*({0}*)(c->buffers[{1}].handle + c->buffers[{1}].offset)", type, node.number);
}

std::string spell_item(const ir::Node& node, const ir::Slot& slot, std::string_view origin, std::string_view position) {
  return format("*({}*)({} + ({}) * {} + {})", ir::name_of(node.type), origin, position, slot.item_bytes, node.offset);
}

std::string declare_buffers(std::span<const ir::Slot> slots) {
  std::string text;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    text += format("  u8* const buffer{0} = address_of(c, {0});\n", slot);
    text += format("  const u64 size{0} = c->buffers[{0}].count;\n", slot);
  }
  return text;
}

std::string Speller::statement(ir::Id id, bool is_in_range) const {
  // GCC would turn that comparison into a conversion to one bit, which it cannot vectorise.
  if (const ir::Node& node = function.nodes[id]; tests_lowest_bit(function, node))
    return format("    boolean {} = {};\n", variable(id), variable(node.operands[0]));
  return format("    {}\n", printer.statement(function, id,
                                              [&](const ir::Node& /*node*/) { return spell(*this, id, is_in_range); }));
}

}  // namespace upsweep::cpu
