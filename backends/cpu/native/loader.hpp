#pragma once

#include <string_view>

#include "cpu/native/code.hpp"

namespace upsweep::cpu {

/// Loads a shared library straight from memory, for as long as the process lasts. No folder has to allow execution,
/// and nobody else can change the code. Throws `compile_failed`, also if it holds no tile function.
NativeCode load_native_code(std::string_view binary);

}  // namespace upsweep::cpu
