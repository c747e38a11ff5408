#include "devices/fork.hpp"

#include <pthread.h>

#include <atomic>

namespace upsweep::detail {
namespace {

std::atomic<bool> claimed = false;
std::atomic<bool> inherited = false;
[[maybe_unused]] const int kWatching = pthread_atfork(nullptr, nullptr, [] { inherited = claimed.load(); });

}  // namespace

bool claim_drivers() {
  claimed = true;
  return !inherited;
}

bool drivers_are_inherited() { return inherited.load(std::memory_order_relaxed); }

}  // namespace upsweep::detail
