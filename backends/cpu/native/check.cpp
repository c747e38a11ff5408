// Finds out for the user whether native code works here.

#include <upsweep/cpu.hpp>

#include "backend/shortage.hpp"
#include "cpu/native/compiler.hpp"
#include "cpu/native/loader.hpp"
#include "cpu/native/source.hpp"

namespace upsweep::detail {

void try_compiler(void (*take)(void* to, std::string_view path, std::string_view reason), void* to) try {
  try {
    const cpu::Compiler compiler;
    cpu::load_native_code(compiler.compile(cpu::trial_source()));
    take(to, compiler.path().native(), "");
  } catch (const Error& error) {
    take(to, "", error.what());
  }
} catch (const std::bad_alloc& failure) {
  backend::fail_without_device("cpu::check_compiler", failure);
}

}  // namespace upsweep::detail
