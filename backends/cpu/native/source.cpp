#include "cpu/native/source.hpp"

#include <fmt/core.h>

#include <string_view>

#include "cpu/native/tile_writer.hpp"

namespace upsweep::cpu {
namespace {

using codegen::variable;
using fmt::format;

constexpr std::string_view kPrelude =
#include "cpu_prelude.inc"
    ;
constexpr std::string_view kTree =
#include "cpu_tree.inc"
    ;

/// kernels/tree.h, after what it needs.
std::string tree_functions(codegen::Printer& printer, const Kernel& kernel) {
  const ir::Function& function = kernel.program.combine;
  const std::size_t fields = kernel.fields.size();
  std::string each_field;
  std::string members;
  std::string results;
  for (std::size_t f = 0; f < fields; ++f) {
    const std::string_view type = ir::name_of(kernel.program.fields[f]);
    each_field += format(" X({}, {}, {})", codegen::member(f), f, type);
    members += format(" {} {};", type, codegen::member(f));
    results += variable(function.results[f]) + ", ";
  }

  std::string uniform_members;
  std::string uniform_values;
  const std::string statements = printer.statements(function, [&](const ir::Node& node) {
    if (node.op == ir::Op::parameter) return codegen::operand_field(node, fields);
    const std::string name = format("u{}_", &node - function.nodes.data());
    uniform_members += format(" {} {};", ir::name_of(node.type), name);
    uniform_values += spell_uniform(node) + ", ";
    return "uniforms." + name;
  });
  return format(
      "#define GRANULE {}\n#define HAS_PREFIXES {:d}\n#define EACH_FIELD(X){}\n"
      "typedef struct {{{} }} Acc;\ntypedef struct {{{} u8 unused; }} Uniforms;\n"
      "FUNCTION Uniforms uniforms_of(const Context* c) {{ return (Uniforms){{{}0}}; }}\n"
      "FUNCTION Acc combine(Uniforms uniforms, Acc left, Acc right) {{\n{}  return (Acc){{{}}};\n}}\n{}",
      kNativeGranule, ir::stores_each_item(kernel.kind), each_field, members, uniform_members, uniform_values,
      statements, results, kTree);
}

}  // namespace

std::string native_source(const Kernel& kernel) {
  const ir::Program& program = kernel.program;
  codegen::Printer printer;
  std::string functions;
  const auto add = [&](std::string_view name, const ir::Function& function, const CompilableRoutine& routine) {
    if (routine.loops.is_worth_compiling) functions += tile_function(name, printer, program, function, routine);
  };
  add("load", program.load, kernel.load);
  add("store", program.store, kernel.store);
  add("order", program.order, kernel.order);
  add("load_second", program.load_second, kernel.load_second);
  if (kernel.compiles_offset()) add("offset", program.offset, kernel.offset);
  if (kernel.compiles_operator()) add("combine", program.combine, kernel.combine);
  if (kernel.compiles_tree) functions += tree_functions(printer, kernel);
  return format("{}{}{}", kPrelude, printer.operations(), functions);
}

std::string trial_source() { return format("{}void upsweep_store(TILE_PARAMETERS) {{}}\n", kPrelude); }

}  // namespace upsweep::cpu
