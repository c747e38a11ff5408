#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <set>

#include "queue/retention.hpp"

namespace upsweep::detail {

/// Keeps what a queue's captured calls use, for as long as their graph may run.
class GraphPins {
 public:
  explicit GraphPins(QueueId queue) : queue_(queue) {}

  /// Call before each captured call's pins.
  void enter_capture(backend::Queue& queue);
  void pin(const KernelCache::Handle& kernel) { graphs_.back().pinned.insert(kernel); }
  void pin(const std::shared_ptr<Storage>& storage);

  void release_ended() {
    if (!graphs_.empty() && has_news_->exchange(false)) sweep();
  }

  /// Some drivers cannot tell when a graph goes. Such a graph may be used for as long as its queue.
  [[nodiscard]] bool has_untold() const;
  void release_untold();

  [[nodiscard]] bool empty() const { return graphs_.empty(); }

 private:
  using Flag = std::shared_ptr<std::atomic<bool>>;

  struct Graph {
    std::uint64_t capture;
    Flag has_ended;  // null if we will not be told
    std::set<Held> pinned = {};
  };

  struct Token;

  void sweep();

  QueueId queue_;
  std::list<Graph> graphs_;  // the latest last
  Flag has_news_;            // that some graph has ended
};

}  // namespace upsweep::detail
