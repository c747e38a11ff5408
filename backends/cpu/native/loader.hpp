#pragma once

#include <memory>
#include <string_view>

#include "cpu/native/code.hpp"

namespace upsweep::cpu {

struct LoadedCode {
  std::shared_ptr<void> library;  ///< The code is unloaded when this goes.
  NativeCode code;
};

/// Loads a shared library straight from memory. No folder has to allow execution, and nobody else can change the
/// code. Throws `compile_failed`, also if it holds no tile function.
LoadedCode load_native_code(std::string_view binary);

}  // namespace upsweep::cpu
