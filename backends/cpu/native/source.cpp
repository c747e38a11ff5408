#include "cpu/native/source.hpp"

#include <fmt/core.h>

#include <string_view>

#include "cpu/native/tile_writer.hpp"
#include "cpu/native/tree_writer.hpp"

namespace upsweep::cpu {
namespace {

using fmt::format;

constexpr std::string_view kPrelude =
#include "cpu_prelude.inc"
    ;

}  // namespace

std::string native_source(const Kernel& kernel) {
  const ir::Program& program = kernel.program;
  codegen::Printer printer;
  std::string functions;
  const auto add = [&](std::string_view name, const ir::Function& function, const CompilableRoutine& routine) {
    if (routine.is_worth_compiling()) functions += tile_function(name, printer, program, function, routine);
  };
  if (!kernel.is_flat()) add("load", program.load, kernel.load);
  if (kernel.any_order) add("flat_load", kernel.any_order->load, kernel.flat_load);
  add("store", program.store, kernel.store);
  add("order", program.order, kernel.order);
  add("load_second", program.load_second, kernel.load_second);
  if (kernel.compiles_offset()) add("offset", program.offset, kernel.offset);
  if (kernel.compiles_operator()) add("combine", program.combine, kernel.combine);
  if (kernel.compiles_tree || kernel.compiles_items()) functions += tree_functions(printer, kernel);
  return format("{}{}{}", kPrelude, printer.operations(), functions);
}

std::string trial_source() { return format("{}void upsweep_store(TILE_PARAMETERS) {{}}\n", kPrelude); }

}  // namespace upsweep::cpu
