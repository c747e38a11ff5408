#pragma once

#include <cstddef>

namespace upsweep::cpu {

/// As `memmove`. A long copy is shared among threads, and goes around the caches.
void copy_bytes(void* destination, const void* source, std::size_t bytes);

}  // namespace upsweep::cpu
