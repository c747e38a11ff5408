// Finds out for the user whether native code works here.

#include <upsweep/cpu.hpp>

#include "backend/shortage.hpp"
#include "cpu/native/compiler.hpp"
#include "cpu/native/loader.hpp"
#include "cpu/native/source.hpp"

namespace upsweep::cpu {

CompilerInfo check_compiler() try {
  try {
    const Compiler compiler;
    load_native_code(compiler.compile(trial_source()));
    return {compiler.path(), ""};
  } catch (const Error& error) {
    return {"", error.what()};
  }
} catch (const std::bad_alloc& failure) {
  backend::fail_without_device("cpu::check_compiler", failure);
}

}  // namespace upsweep::cpu
