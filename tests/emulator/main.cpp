#include <gtest/gtest.h>

#include "backend/backend.hpp"

// A thread's locals must stay on its fiber's stack, as the sanitizer is not told when fibers switch.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "detect_stack_use_after_return=0";
}

// The runtime needs one to link. Each test opens a device of its own instead.
std::unique_ptr<upsweep::backend::Backend> upsweep::backend::create_builtin() {
  throw Error(Errc::no_device, "this program has only emulated devices");
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
