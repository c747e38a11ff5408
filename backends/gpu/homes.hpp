#pragma once

#include <cstddef>
#include <string>

#include "ir/program.hpp"

namespace upsweep::gpu {

/// Of an item's fields that the output has no room for. Each has an array in scratch memory, after the temporary.
std::size_t homeless_bytes(const ir::Program& program);

/// get_home, set_home and expect_homes, as kernels/context.h lists them.
std::string home_functions(const ir::Program& program);

}  // namespace upsweep::gpu
