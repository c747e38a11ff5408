// A short way through a reduce or scan of one plain array, or of one segment, with a common built-in operator. It
// runs on the calling thread, with the fused steps and a little of the stack, and sets nothing up.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"

namespace upsweep::cpu {

struct Kernel;

inline constexpr std::uint64_t kMostDirectBytes = 128 << 10;

/// Each is null if the kernel has no such way.
struct DirectSteps {
  void (*run)(const Kernel& kernel, const backend::Launch& launch) = nullptr;
  /// Serves the top of a chunk's tree, for any kernel with fused steps. `count` is a power of two.
  void (*total)(const Kernel& kernel, const void* items, std::size_t count, void* total) = nullptr;
  /// Folds up to kMostDirectBytes from `start`, for any kernel with fused steps. A reduce writes the last prefix. A
  /// scan writes the one that ends with each item, and if it is exclusive, also writes over the place before those.
  void (*line)(const Kernel& kernel, const void* items, std::size_t count, const void* start, void* out) = nullptr;
};

DirectSteps direct_steps(const Kernel& kernel);

}  // namespace upsweep::cpu
