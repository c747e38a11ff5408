#pragma once

#include <string>
#include <string_view>

#include "codegen/printer.hpp"
#include "cpu/native/compilable.hpp"

namespace upsweep::cpu {

/// The C text of one of the program's functions, as the TileFunction `upsweep_NAME`.
std::string tile_function(std::string_view name, codegen::Printer& printer, const ir::Program& program,
                          const ir::Function& function, const CompilableRoutine& routine);

}  // namespace upsweep::cpu
