#include "cpu/native/compiler.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <upsweep/error.hpp>

#include "cpu/native/build_folder.hpp"
#include "cpu/vector/steps.hpp"
#include "support/text.hpp"

namespace upsweep::cpu {
namespace {

namespace fs = std::filesystem;

constexpr const char* kVariable = "UPSWEEP_CPU_COMPILER";
constexpr std::chrono::seconds kPatience{60};

constexpr std::string_view kOptions =
    "-std=gnu11 -O2 -fpeel-loops -w -pipe -fPIC -shared -fopenmp-simd -fno-fast-math -ffp-contract=off -fno-math-errno "
    "-fno-trapping-math -fno-strict-aliasing -fno-tree-slp-vectorize -fno-stack-protector -o kernel.so kernel.c -lm";

/// The features are named, and not left to -march=native, so that they are part of the key, and are those that this
/// process sees even under an emulator.
std::string target_options() {
  constexpr std::string_view kAvx2 = "-mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -mpopcnt";
  const std::string_view target = instruction_set();
  if (target == "AVX2") return fmt::format(" {} -mtune=haswell", kAvx2);
  if (target != "AVX3") return "";
  return fmt::format(" {} -mavx512f -mavx512vl -mavx512dq -mavx512bw -mtune=skylake-avx512 -mprefer-vector-width=512",
                     kAvx2);
}

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

/// Empty if there is none. A relative entry of the PATH is passed over, as anyone may own the working folder.
fs::path find_program(std::string_view name) {
  std::error_code ignored;
  if (name.find('/') != std::string_view::npos) return is_program(name) ? fs::absolute(name, ignored) : fs::path();
  for (const std::string_view folder : detail::split(detail::environment("PATH"), ':')) {
    if (folder.starts_with('/') && is_program(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  return {};
}

fs::path find_compiler() {
  if (Compiler::is_switched_off()) throw Error(Errc::compile_failed, fmt::format("{} is off", kVariable));
  if (getauxval(AT_SECURE) != 0)
    throw Error(Errc::compile_failed, "a program with raised privileges starts no compiler");
  if (const std::string_view named = detail::environment(kVariable); !named.empty()) {
    if (fs::path path = find_program(named); !path.empty()) return path;
    throw Error(Errc::compile_failed,
                fmt::format(R"({} is "{}", which is no program; give the name or path of GCC or Clang, or "off")",
                            kVariable, named));
  }
  for (const char* name : {"cc", "gcc", "clang"}) {
    if (fs::path path = find_program(name); !path.empty()) return path;
  }
  throw Error(Errc::compile_failed,
              fmt::format("there is no cc, gcc or clang on the PATH; install one, or name it in {}", kVariable));
}

}  // namespace

bool Compiler::is_switched_off() {
  return !detail::environment(kVariable).empty() && !detail::is_switched_on(kVariable);
}

Compiler::Compiler() : path_(find_compiler()), command_{path_} {
  const std::string options = std::string(kOptions) + target_options();
  for (const std::string_view option : detail::split(options, ' ')) command_.emplace_back(option);
}

// The compiler is known by its file, as asking for its version would take longer than loading a kernel does.
std::string Compiler::key(std::string_view source) const {
  struct stat file = {};
  utsname system = {};
  stat(path_.c_str(), &file);
  uname(&system);
  return fmt::format("cpu {} {} {}\n{}\n{}", static_cast<const char*>(system.machine), file.st_size, file.st_mtime,
                     fmt::join(command_, " "), source);
}

std::string Compiler::compile(std::string_view source) const {
  const BuildFolder build_folder;
  build_folder.write("kernel.c", source);
  build_folder.run(command_, kPatience);
  return build_folder.read("kernel.so");
}

}  // namespace upsweep::cpu
