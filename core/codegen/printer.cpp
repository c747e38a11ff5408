#include "codegen/printer.hpp"

#include <fmt/core.h>

#include <array>
#include <string_view>

namespace upsweep::codegen {
namespace {

using ir::Type;

struct Row {
  std::string_view name;
  std::string_view on_integers;
  std::string_view on_floats;
};

constexpr std::array kRows = {
#define UPSWEEP_OPERATION(name, operands, result, domain, on_integers, on_floats) Row{#name, #on_integers, #on_floats},
#include <upsweep/detail/operations.def>
#undef UPSWEEP_OPERATION
};

std::string define(std::string_view name, const ir::Node& node, Type source) {
  const Row& row = kRows.at(static_cast<std::size_t>(node.op));
  const std::string_view s = ir::name_of(source);
  const std::string_view t = ir::name_of(node.type);

  std::string parameters = fmt::format("{} a", s);
  if (ir::operand_count(node.op) > 1) parameters += fmt::format(", {} b", s);
  if (ir::operand_count(node.op) > 2) parameters += fmt::format(", {} c", node.op == ir::Op::select ? "boolean" : s);

  std::string bounds;
  if (!ir::is_float(node.type)) {
    bounds = fmt::format("  const T highest = (T){:#x}UL, lowest = {};\n", ir::highest(node.type),
                         ir::is_signed(node.type) ? "(T)(-highest - 1)" : "0");
  }
  std::string value(ir::is_float(source) ? row.on_floats : row.on_integers);
  if (node.type == Type::i16 && !ir::is_float(source)) value = fmt::format("KEEP_WIDE((u32)({}))", value);
  return fmt::format(
      "#ifndef {name}\n#define to_bits to_bits_{s}\n#define from_bits from_bits_{t}\n"
      "FUNCTION {t} {name}({parameters}) {{\n"
      "  typedef {s} S;\n  typedef {t} T;\n  typedef {u} U;\n{bounds}"
      "  return (T)({value});\n}}\n"
      "#undef to_bits\n#undef from_bits\n#endif\n",
      fmt::arg("s", s), fmt::arg("t", t), fmt::arg("u", ir::size_of(source) == 8 ? "u64" : "u32"),
      fmt::arg("name", name), fmt::arg("parameters", parameters), fmt::arg("bounds", bounds), fmt::arg("value", value));
}

}  // namespace

std::string variable(ir::Id id) { return fmt::format("v{}", id); }

std::string member(std::size_t field) { return fmt::format("field{}", field); }

std::string operand_field(const ir::Node& parameter, std::size_t fields) {
  return (parameter.number < fields ? "left." : "right.") + member(parameter.number % fields);
}

std::string Printer::call(const ir::Function& function, const ir::Node& node) {
  const Type source = function.nodes[node.operands[0]].type;
  const std::string name = fmt::format("{}_{}_{}", kRows.at(static_cast<std::size_t>(node.op)).name,
                                       ir::name_of(source), ir::name_of(node.type));
  if (!operations_.contains(name)) operations_[name] = define(name, node, source);
  std::string operands;
  ir::for_each_operand(node, [&](ir::Id operand) { operands += (operands.empty() ? "" : ", ") + variable(operand); });
  return fmt::format("{}({})", name, operands);
}

std::string Printer::statement(const ir::Function& function, ir::Id id, const Spelling& spell) {
  using ir::Op;
  const ir::Node& node = function.nodes[id];
  const std::string_view type = ir::name_of(node.type);
  const auto operand = [&](std::size_t which) { return variable(node.operands[which]); };
  // Not const: Clang would try to fold each from the one before, and a long chain would overflow its stack.
  const auto value = [&](std::string_view text) { return fmt::format("{} {} = {};", type, variable(id), text); };
  switch (node.op) {
    case Op::store:
    case Op::fault:
      return spell(node);
    case Op::constant:
      return value(fmt::format("from_bits_{}({:#x}UL)", type, node.bits()));
    case Op::variable:
    case Op::read:
      return value(operand(0));
    case Op::assign:
      return fmt::format("{} = {};", operand(0), operand(1));
    case Op::when:
      return fmt::format("if ({}) {{", operand(0));
    case Op::loop:
      return "for (;;) {";
    case Op::test:
      return fmt::format("if (!{}) break;", operand(1));
    case Op::end:
      return "}";
    default:
      return value(ir::is_arithmetic(node.op) ? call(function, node) : spell(node));
  }
}

std::string Printer::statements(const ir::Function& function, const Spelling& spell) {
  std::string text;
  for (ir::Id id = 0; id < function.nodes.size(); ++id) text += fmt::format("  {}\n", statement(function, id, spell));
  return text;
}

std::string Printer::operations() const {
  std::string text;
  for (const auto& [name, definition] : operations_) text += definition;
  return text;
}

}  // namespace upsweep::codegen
