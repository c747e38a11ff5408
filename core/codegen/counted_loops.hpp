// Printing an ir::CountedLoop twice: with no checks, in a form that a compiler unrolls, and as it is.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "ir/program.hpp"

namespace upsweep::codegen {

struct LoopSpelling {
  /// A node's text. An access that `is_in_range` needs no check.
  std::function<std::string(ir::Id, bool is_in_range)> statement;
  std::function<std::string(std::uint16_t slot)> size;
};

/// The nodes from `first` up to `end`, which hold only whole loops.
std::string with_counted_loops(const ir::Function& function, ir::Id first, ir::Id end, const LoopSpelling& spell);

}  // namespace upsweep::codegen
