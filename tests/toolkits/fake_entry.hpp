// What the fake libraries are written with. Each is one file, built with its version in FAKE_VERSION.
#pragma once

#include <cstdlib>
#include <cstring>

#include "fake_gpu.hpp"

#define FAKE_EXPORT extern "C" __attribute__((visibility("default")))

/// Defines an entry point under exactly this symbol, whatever a vendor's header makes of the name. It returns a status,
/// where 0 is success.
#define FAKE_ENTRY(symbol, ...)                            \
  FAKE_EXPORT int fake_##symbol(__VA_ARGS__) asm(#symbol); \
  int fake_##symbol(__VA_ARGS__)

namespace upsweep::test {

/// Never destroyed, as the library under test may call at exit.
inline FakeGpu& gpu() {
  static auto* const kGpu = [] {
    auto* made = new FakeGpu;
    made->version = FAKE_VERSION;
    return made;
  }();
  return *kGpu;
}

FAKE_EXPORT __attribute__((used)) inline FakeGpu* upsweep_fake_gpu() { return &gpu(); }

template <class T, class Value>
int give(T* out, Value value) {
  if (out != nullptr) *out = static_cast<T>(value);
  return 0;
}

/// For a stream, an event or a module.
template <class Handle>
int make_handle(Handle* handle) {
  return give(handle, std::malloc(1));
}

inline int release(void* handle) {
  std::free(handle);
  return 0;
}

}  // namespace upsweep::test
