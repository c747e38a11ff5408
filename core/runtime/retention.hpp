#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/storage.hpp"

namespace upsweep::detail {

/// Keeps storage alive until a queue's work on it has ended. An event costs as much as a launch, so storage is held in
/// batches with one event each, and calls that reuse the same buffers add nothing.
class Retention {
 public:
  Retention();

  /// Call before the work is enqueued.
  void hold(const std::shared_ptr<Storage>& storage) {
    if (storage && storage->join_batch(batch_)) open_.push_back(storage);
  }

  /// Keeps storage for as long as this lives. A graph may use it at any time.
  void pin(const std::shared_ptr<Storage>& storage) { pinned_.insert(storage); }

  [[nodiscard]] bool is_due() const { return open_.size() >= kBatchSize; }

  /// Closes the open batch, and lets go of the batches whose work has ended.
  void collect(backend::Queue& queue);

  /// Call when the queue is idle.
  void release_all();

  /// Whether a graph may be using storage.
  [[nodiscard]] bool has_pins() const { return !pinned_.empty(); }

  /// For a forked process, which must not call the driver.
  void abandon_events();

 private:
  static constexpr std::size_t kBatchSize = 128;
  /// More than a driver lets be pending. It bounds the memory of Scalars that are made faster than they are filled.
  static constexpr std::size_t kMostBatches = 24;

  struct Batch {
    std::unique_ptr<backend::Event> end;
    std::vector<std::shared_ptr<Storage>> held;
  };

  void start_batch();

  std::uint64_t batch_ = 0;
  std::vector<std::shared_ptr<Storage>> open_;
  std::deque<Batch> closed_;
  std::set<std::shared_ptr<Storage>> pinned_;
};

}  // namespace upsweep::detail
