#pragma once

#include <atomic>
#include <cstdint>

namespace upsweep::detail {

/// Never 0. Unlike a std::thread::id, it never passes to a later thread.
inline std::uint64_t thread_number() {
  static constinit std::atomic<std::uint64_t> count = 0;
  thread_local constinit std::uint64_t number = 0;
  if (number == 0) number = ++count;
  return number;
}

}  // namespace upsweep::detail
