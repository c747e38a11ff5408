#include "heap.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <utility>

namespace upsweep::test {
namespace {

constinit Countdown countdown;
constinit std::atomic<std::ptrdiff_t> live_blocks = 0;
constinit thread_local int sound_scopes = 0;
constinit thread_local std::int64_t aligned_blocks_left = INT64_MAX;

void* allocate(std::size_t bytes, std::size_t alignment) {
  void* block = nullptr;
  const bool fails =
      (sound_scopes == 0 && countdown.fails()) || (alignment > alignof(std::max_align_t) && --aligned_blocks_left < 0);
  if (fails || posix_memalign(&block, std::max(alignment, sizeof block), bytes) != 0) throw std::bad_alloc();
  live_blocks.fetch_add(1, std::memory_order_relaxed);
  return block;
}

void release(void* block) {
  if (block != nullptr) live_blocks.fetch_sub(1, std::memory_order_relaxed);
  std::free(block);
}

}  // namespace

Countdown& heap_countdown() { return countdown; }
std::ptrdiff_t live_heap_blocks() { return live_blocks; }

std::int64_t allow_aligned_blocks(std::int64_t count) { return std::exchange(aligned_blocks_left, count); }

SoundHeap::SoundHeap() { ++sound_scopes; }
SoundHeap::~SoundHeap() { --sound_scopes; }

}  // namespace upsweep::test

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the standard library's names are reserved
void* operator new(std::size_t bytes) { return upsweep::test::allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return upsweep::test::allocate(bytes, static_cast<std::size_t>(alignment));
}
// The standard library's call the two above. A sanitizer's do not, and their blocks cannot go to `release`.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  try {
    return operator new(bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t& /*tag*/) noexcept {
  try {
    return operator new(bytes, alignment);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void operator delete(void* block) noexcept { upsweep::test::release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { upsweep::test::release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { upsweep::test::release(block); }
void operator delete(void* block, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  upsweep::test::release(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
