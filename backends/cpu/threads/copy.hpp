#pragma once

#include <cstddef>
#include <cstdint>

namespace upsweep::cpu {

/// What is likely to happen to the bytes that were copied. A GPU writes at half its speed to lines that a core's own
/// cache has kept, so those that are to be rewritten go back to the shared cache.
enum class Source : std::uint8_t { is_left, is_rewritten };

/// As `memmove`. A long copy is shared among threads, and goes around the caches.
void copy_bytes(void* destination, const void* source, std::size_t bytes, Source use);

}  // namespace upsweep::cpu
