// Checks that need a process of their own. The suite starts itself again, with `--child NAME ARGUMENT`.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>

#include "harness.hpp"

namespace conformance {

using Program = void (*)(const std::string& argument);
using Environment = std::map<std::string, std::string>;

bool declare_program(const char* name, Program program) noexcept;

/// The child's side. Returns its exit status, which is 1 if an expectation failed or anything was thrown.
int run_program(const std::string& name, const std::string& argument);

/// The program that runs this one, if it is for another processor. Otherwise null.
const char* emulator();

/// Ends this process if it is still running after so long that it must have hung.
void start_watchdog();

/// The parent's side.
class Child {
 public:
  /// The child gets this process's environment with the given changes. Unless they say otherwise, UPSWEEP_BACKEND
  /// names the device of `q`, and UPSWEEP_LOG and UPSWEEP_SYNC are not set.
  Child(const up::Queue& q, const std::string& program, Environment changes = {}, const std::string& argument = "");
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits, and succeeds if the child exited with status 0.
  testing::AssertionResult succeeds();

  /// What it wrote to its standard output and error, once it has ended.
  [[nodiscard]] const std::string& output() const { return output_; }

 private:
  void wait();

  pid_t id_ = 0;
  int pipe_ = -1;
  int status_ = 0;
  std::string output_;
};

}  // namespace conformance

/// Declares what a child runs. Its body gets `argument`, and may use GoogleTest's expectations.
#define CHILD_PROGRAM(name)                                  \
  void name(const std::string& argument);                    \
  const bool declared_##name = declare_program(#name, name); \
  void name([[maybe_unused]] const std::string& argument)
