#pragma once

#include <string>

#include "cpu/kernel.hpp"

namespace upsweep::cpu {

/// The C text of the kernel's tile functions. Each is exported as `upsweep_` and the name of its member of NativeCode.
std::string native_source(const Kernel& kernel);

/// A tile function that does nothing, with which to try a compiler.
std::string trial_source();

}  // namespace upsweep::cpu
