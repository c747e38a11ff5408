// A short way through a reduce or scan of one plain array, or of short segments, with a common built-in operator. It
// runs on the calling thread, with the fused steps and a little of the stack, and sets nothing up.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"

namespace upsweep::cpu {

struct Kernel;

inline constexpr std::uint64_t kMostDirectBytes = 128 << 10;

/// Some segments of an array. They may overlap.
struct Ragged {
  std::uint32_t* starts;
  std::uint32_t* lengths;
  std::size_t count = 0;
};

/// Each is null if the kernel has no such way.
struct DirectSteps {
  void (*run)(const Kernel& kernel, const backend::Launch& launch) = nullptr;
  /// Serves the top of a chunk's tree, for any kernel with fused steps. `count` is a power of two.
  void (*total)(const Kernel& kernel, const void* items, std::size_t count, void* total) = nullptr;
  /// Does what a RaggedTree would, for any kernel with fused steps. No segment has more than kMostDirectBytes.
  void (*segments)(const Kernel& kernel, const void* items, const Ragged& segments, const void* seed,
                   void* out) = nullptr;
};

DirectSteps direct_steps(const Kernel& kernel);

}  // namespace upsweep::cpu
