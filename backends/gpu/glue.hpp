#pragma once

#include <string>

#include "gpu/schedules/plan.hpp"
#include "ir/program.hpp"

namespace upsweep::gpu {

/// The macros through which kernels/context.h takes the program's buffers.
std::string buffer_macros(const ir::Program& program);

/// The types and functions that kernels/context.h lists.
std::string generated_functions(const ir::Program& program, const Plan& plan);

}  // namespace upsweep::gpu
