// This program's `operator new`, which counts its blocks and can be made to fail.
#pragma once

#include <cstddef>
#include <cstdint>

#include "countdown.hpp"

namespace upsweep::test {

Countdown& heap_countdown();
std::ptrdiff_t live_heap_blocks();

/// Lets this thread have so many more over-aligned blocks, such as the CPU's scratch. Every later one fails. Returns
/// what was left of the last allowance, which is negative if one has failed.
std::int64_t allow_aligned_blocks(std::int64_t count);

/// While one lives, this thread's allocations are the test's own, and do not fail.
struct SoundHeap {
  SoundHeap();
  SoundHeap(const SoundHeap&) = delete;
  SoundHeap& operator=(const SoundHeap&) = delete;
  ~SoundHeap();
};

}  // namespace upsweep::test
