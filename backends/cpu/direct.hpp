// A short way through a reduce or scan of one plain array with a common built-in operator. It runs on the calling
// thread, with the fused steps and a little of the stack, and sets nothing up.
#pragma once

#include <cstdint>

#include "runtime/backend.hpp"

namespace upsweep::cpu {

struct Kernel;

inline constexpr std::uint64_t kMostDirectBytes = 128 << 10;

using DirectStep = void (*)(const Kernel& kernel, const backend::Launch& launch);

/// Null if the kernel has no such way.
DirectStep direct_step(const Kernel& kernel);

}  // namespace upsweep::cpu
