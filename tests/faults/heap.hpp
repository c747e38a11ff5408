// This program's `operator new`, which counts its blocks and can be made to fail.
#pragma once

#include <cstddef>

#include "countdown.hpp"

namespace upsweep::test {

Countdown& heap_countdown();
std::ptrdiff_t live_heap_blocks();

/// While one lives, this thread's allocations are the test's own, and do not fail.
struct SoundHeap {
  SoundHeap();
  SoundHeap(const SoundHeap&) = delete;
  SoundHeap& operator=(const SoundHeap&) = delete;
  ~SoundHeap();
};

}  // namespace upsweep::test
