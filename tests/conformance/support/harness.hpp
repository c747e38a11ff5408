// How a test is declared, so that it runs once on each device, and how it skips or expects an error.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace up = upsweep;

namespace conformance {

using Body = void (*)(const up::Queue&);

bool declare_test(const char* suite, const char* name, Body body, const char* file, int line) noexcept;

/// Gives GoogleTest one instance of each declared test for each device, named like `Smoke.Map/cuda_0`.
void register_tests(const std::vector<up::DeviceInfo>& devices, bool full);

/// Whether `--full` was given.
bool is_full_run();

/// Whether the queue is of the CPU backend. An OpenCL device that happens to be a CPU is not.
bool is_cpu(const up::Queue& q);

/// Succeeds if `call` throws an up::Error with this code, and with each of the words in its message.
testing::AssertionResult fails_with(up::Errc code, const std::vector<std::string>& words,
                                    const std::function<void()>& call);

}  // namespace conformance

/// Declares a test. Its body gets a new queue, `q`.
#define DEVICE_TEST(suite, name)                                                                         \
  struct suite##name {                                                                                   \
    static void run(const up::Queue& q);                                                                 \
  };                                                                                                     \
  const bool declared_##suite##name = declare_test(#suite, #name, suite##name::run, __FILE__, __LINE__); \
  void suite##name::run(const up::Queue& q)

#define SKIP_UNLESS(condition, reason) \
  if (!(condition)) GTEST_SKIP() << (reason)

#define NEEDS_DOUBLE(q) SKIP_UNLESS((q).device().info().has_double, "the device has no double")
#define NEEDS_EXACT(q) SKIP_UNLESS((q).device().info().exact, "the device does not promise exact floats")
#define NEEDS_FULL() SKIP_UNLESS(is_full_run(), "too large or long without --full")
