#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace upsweep::gpu {

/// What a driver knows about an address of the user's.
struct Whereabouts {
  void* address = nullptr;       ///< At which kernels find it. Null if they cannot.
  std::optional<int> ordinal;    ///< Of the one GPU that can use it. Managed and pinned memory has none.
  std::size_t bytes = SIZE_MAX;  ///< To the end of its allocation, if that is known.
};

}  // namespace upsweep::gpu
