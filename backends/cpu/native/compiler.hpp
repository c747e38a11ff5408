#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace upsweep::cpu {

/// The system's C compiler, set to keep every bit of a result and to use the instructions that the steps use.
class Compiler {
 public:
  /// Whether UPSWEEP_CPU_COMPILER asks for none.
  static bool is_switched_off();

  /// Finds the one that UPSWEEP_CPU_COMPILER names, or else the first of cc, gcc and clang on the PATH. It starts
  /// nothing. Throws `compile_failed` if there is none, or none is wanted.
  Compiler();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Covers all that the binary of `source` depends on.
  [[nodiscard]] std::string key(std::string_view source) const;

  /// Returns a shared library. Throws `compile_failed`.
  [[nodiscard]] std::string compile(std::string_view source) const;

 private:
  std::filesystem::path path_;
  std::vector<std::string> command_;
};

}  // namespace upsweep::cpu
