#include "cpu/atomics/claim.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

#include "cpu/overlap.hpp"
#include "support/futex.hpp"
#include "support/robust_mutex.hpp"

namespace upsweep::cpu {
namespace {

constinit detail::RobustMutex mutex;
constinit Claim* newest = nullptr;
constinit bool has_sleepers = false;
constinit std::atomic<std::uint32_t> wakings = 0;

// Their holders do not come along to a child.
[[maybe_unused]] const int kWatching = pthread_atfork(nullptr, nullptr, [] { newest = nullptr; });

}  // namespace

Claim::Claim(std::span<const AddedSlot> slots, const backend::Launch& launch) : slots_(slots), launch_(launch) {
  if (slots.empty()) return;
  std::unique_lock lock(mutex);
  while (is_contested()) {
    has_sleepers = true;
    const std::uint32_t seen = wakings;
    lock.unlock();
    detail::sleep_on(wakings, seen);
    lock.lock();
  }
  next_ = std::exchange(newest, this);
}

Claim::~Claim() {
  if (slots_.empty()) return;
  const std::scoped_lock lock(mutex);
  Claim** link = &newest;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  if (!std::exchange(has_sleepers, false)) return;
  ++wakings;
  detail::wake_sleepers(wakings);
}

bool Claim::is_contested() const {
  for (const Claim* other = newest; other != nullptr; other = other->next_) {
    for (const AddedSlot& theirs : other->slots_) {
      for (const AddedSlot& ours : slots_) {
        if (overlap(ours.memory(launch_), theirs.memory(other->launch_))) return true;
      }
    }
  }
  return false;
}

}  // namespace upsweep::cpu
