#include "support/robust_mutex.hpp"

#include <pthread.h>

#include "support/futex.hpp"

namespace upsweep::detail {
namespace {

constexpr std::uint32_t kHasSleepers = 1;

/// Even, and other than that of any ancestor.
std::uint32_t this_process = 2;
[[maybe_unused]] const int kWatching = pthread_atfork(nullptr, nullptr, [] { this_process += 2; });

}  // namespace

bool RobustMutex::try_lock() {
  std::uint32_t seen = 0;
  if (word_.compare_exchange_strong(seen, this_process, std::memory_order_acquire)) return true;
  if ((seen & ~kHasSleepers) == this_process || !word_.compare_exchange_strong(seen, this_process)) return false;
  was_abandoned_ = true;
  return true;
}

void RobustMutex::wait_and_lock() {
  const std::uint32_t awaited = this_process | kHasSleepers;
  while (word_.exchange(awaited, std::memory_order_acquire) != 0) sleep_on(word_, awaited);
}

void RobustMutex::unlock() {
  if ((word_.exchange(0, std::memory_order_release) & kHasSleepers) != 0) wake_sleepers(word_, 1);
}

}  // namespace upsweep::detail
