// ASan knows nothing of memory that an allocator of ours hands out again, so it is told which bytes may be touched.
#pragma once

#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace upsweep::detail {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool kCanPoison = true;
inline void poison(const void* memory, std::size_t bytes) { ASAN_POISON_MEMORY_REGION(memory, bytes); }
inline void unpoison(const void* memory, std::size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(memory, bytes); }
#else
inline constexpr bool kCanPoison = false;
inline void poison(const void* /*memory*/, std::size_t /*bytes*/) {}
inline void unpoison(const void* /*memory*/, std::size_t /*bytes*/) {}
#endif

}  // namespace upsweep::detail
