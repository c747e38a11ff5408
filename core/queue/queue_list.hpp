#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <vector>

#include "support/fork_safe_mutex.hpp"

namespace upsweep::detail {

class QueueState;

/// A device's queues. One that the user drops is set aside for as long as a graph, or work in a stream that they lent,
/// needs its memory.
class QueueList {
 public:
  using Shared = std::shared_ptr<QueueState>;

  /// Returns the user's handle to it.
  Shared add(Shared queue);
  /// Those that are set aside too.
  std::vector<Shared> all();

  /// Looks at a few of those that are set aside, and destroys any that can go. It waits for none.
  void collect() {
    if (has_dropped_.load(std::memory_order_relaxed)) collect(false);
  }
  /// Waits for them all, and leaves only those whose graphs live.
  void reclaim() { collect(true); }

 private:
  void collect(bool may_wait);
  void set_aside(std::list<Shared>& queues);

  ForkSafeMutex mutex_;
  std::vector<std::weak_ptr<QueueState>> known_;
  std::list<Shared> dropped_;  // the next to look at first
  std::atomic<bool> has_dropped_ = false;
};

}  // namespace upsweep::detail
