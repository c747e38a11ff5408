#pragma once

#include <string>

#include "codegen/printer.hpp"
#include "cpu/kernel.hpp"

namespace upsweep::cpu {

/// The trees in kernels/, as far as the kernel compiles them, after what they need.
std::string tree_functions(codegen::Printer& printer, const Kernel& kernel);

}  // namespace upsweep::cpu
