#include "devices/fork.hpp"

#include <pthread.h>

#include <atomic>

namespace upsweep::detail {
namespace {

std::atomic<bool> inherited = false;

}  // namespace

bool claim_drivers() {
  [[maybe_unused]] static const int kWatching = pthread_atfork(nullptr, nullptr, [] { inherited = true; });
  return !inherited;
}

bool drivers_are_inherited() { return inherited.load(std::memory_order_relaxed); }

}  // namespace upsweep::detail
