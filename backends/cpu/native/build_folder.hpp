#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.hpp"

namespace upsweep::cpu {

/// A new temporary folder that no other user can enter, in which a compiler can run. It is reached through a descriptor
/// and not by name, so nobody can put another in its place. Failures are `compile_failed`.
class BuildFolder {
 public:
  BuildFolder();
  BuildFolder(const BuildFolder&) = delete;
  BuildFolder& operator=(const BuildFolder&) = delete;
  ~BuildFolder();

  void write(const char* name, std::string_view contents) const;
  [[nodiscard]] std::string read(const char* name) const;

  /// Starts a program, with no shell, and waits for it. The first word is its absolute path. It should print nothing
  /// unless it fails, and is killed once it has run for `patience`.
  void run(std::vector<std::string> command, std::chrono::milliseconds patience) const;

 private:
  std::filesystem::path path_;
  detail::Descriptor folder_;
};

}  // namespace upsweep::cpu
