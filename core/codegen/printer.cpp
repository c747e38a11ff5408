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
      "#define to_bits to_bits_{s}\n#define from_bits from_bits_{s}\n"
      "FUNCTION {t} {name}({parameters}) {{\n"
      "  typedef {s} S;\n  typedef {t} T;\n  typedef {u} U;\n{bounds}"
      "  return (T)({value});\n}}\n"
      "#undef to_bits\n#undef from_bits\n",
      fmt::arg("s", s), fmt::arg("t", t), fmt::arg("u", ir::size_of(source) == 8 ? "u64" : "u32"),
      fmt::arg("name", name), fmt::arg("parameters", parameters), fmt::arg("bounds", bounds), fmt::arg("value", value));
}

}  // namespace

std::string variable(ir::Id id) { return fmt::format("v{}", id); }

std::string Printer::call(const ir::Function& function, const ir::Node& node) {
  const Type source = function.nodes[node.operands[0]].type;
  const std::string name = fmt::format("{}_{}_{}", kRows.at(static_cast<std::size_t>(node.op)).name,
                                       ir::name_of(source), ir::name_of(node.type));
  if (!operations_.contains(name)) operations_[name] = define(name, node, source);
  std::string operands;
  ir::for_each_operand(node, [&](ir::Id operand) { operands += (operands.empty() ? "" : ", ") + variable(operand); });
  return fmt::format("{}({})", name, operands);
}

std::string Printer::statements(const ir::Function& function, const Spelling& spell) {
  std::string text;
  for (ir::Id id = 0; id < function.nodes.size(); ++id) {
    const ir::Node& node = function.nodes[id];
    const std::string_view type = ir::name_of(node.type);
    if (node.op == ir::Op::store) {
      text += fmt::format("  {}\n", spell(node));
    } else if (node.op == ir::Op::constant) {
      text += fmt::format("  const {0} {1} = from_bits_{0}({2:#x}UL);\n", type, variable(id), node.bits());
    } else {
      text += fmt::format("  const {} {} = {};\n", type, variable(id),
                          ir::is_arithmetic(node.op) ? call(function, node) : spell(node));
    }
  }
  return text;
}

std::string Printer::operations() const {
  std::string text;
  for (const auto& [name, definition] : operations_) text += definition;
  return text;
}

}  // namespace upsweep::codegen
