#pragma once

#include <atomic>
#include <cstdint>

namespace upsweep::detail {

/// A mutex that may be held for too long for `fork` to wait for it, such as while the user's code runs. A child takes
/// it from a holder that did not come along, and may then find what it guards half changed.
class RobustMutex {
 public:
  void lock() {
    if (!try_lock()) wait_and_lock();
  }
  bool try_lock();
  void unlock();

  /// For the holder: whether a fork has cut an earlier holder short, and nobody has since made up for that.
  [[nodiscard]] bool was_abandoned() const { return was_abandoned_; }
  void mark_consistent() { was_abandoned_ = false; }

 private:
  void wait_and_lock();

  std::atomic<std::uint32_t> word_ = 0;  // 0 if free; else the holder's process, and whether anyone sleeps on it
  bool was_abandoned_ = false;
};

}  // namespace upsweep::detail
