#pragma once

#include <chrono>

namespace upsweep::cpu {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;

/// Keeps the processor until `is_done()`, and says whether that came before the deadline.
template <class Test>
bool spin_until(Clock::time_point deadline, const Test& is_done) {
  do {
    for (int round = 0; round < 16; ++round) {
      if (is_done()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      asm volatile("yield");
#endif
    }
  } while (Clock::now() < deadline);
  return false;
}

/// The same, but it reads no clock if there is nothing to wait for.
template <class Test>
bool spin_for(Duration patience, const Test& is_done) {
  return is_done() || spin_until(Clock::now() + patience, is_done);
}

/// Until when to wait for other threads to do what this one has just done, having begun at `start`.
inline Clock::time_point deadline_for_others(Clock::time_point start) {
  return start + 3 * (Clock::now() - start) + std::chrono::microseconds(20);
}

}  // namespace upsweep::cpu
