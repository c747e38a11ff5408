#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <variant>
#include <vector>

#include "backend/backend.hpp"
#include "cache/kernel_cache.hpp"
#include "memory/pool.hpp"

namespace upsweep::detail {

using Held = std::variant<std::shared_ptr<Storage>, KernelCache::Handle, Pool::Hold>;

/// Keeps storage and kernels alive until a queue's work with them has ended. An event costs as much as a launch, so
/// they are held in batches with one event each, and calls that reuse the same ones add nothing.
class Retention {
 public:
  Retention();

  /// No other queue ever has the same.
  [[nodiscard]] QueueId id() const { return id_; }

  /// Call before the work is enqueued.
  void hold(const KernelCache::Handle& kernel) {
    add(kernel->batch, [&] { return kernel; });
  }
  void hold(const std::shared_ptr<Storage>& storage) {
    // Holding the block, and not its lease, lets the queue take it again as soon as its user drops it.
    if (PoolBlock* const block = storage->block()) {
      add(block->batch, [&] { return Pool::hold(*block, id_); });
    } else {
      add(storage->batch, [&] { return storage; });
    }
  }

  [[nodiscard]] bool is_due() const { return open_.size() >= kBatchSize; }

  /// Closes the open batch, and lets go of the batches whose work has ended.
  void collect(backend::Queue& queue);

  /// The same, but it adds no batch while another is under way, and so never waits.
  void poll(backend::Queue& queue);

  /// Call when the queue is idle.
  void release_all();

  /// For a forked process, which must not call the driver.
  void abandon_events();

 private:
  static constexpr std::size_t kBatchSize = 128;
  /// More than a driver lets be pending. It bounds the memory of Scalars that are made faster than they are filled.
  static constexpr std::size_t kMostBatches = 24;

  struct Batch {
    std::unique_ptr<backend::Event> end;
    std::vector<Held> held;
  };

  template <class Take>
  void add(BatchMark& mark, const Take& take) {
    if (mark.is(batch_)) return;
    open_.emplace_back(take());
    mark.set(batch_);
  }

  void start_batch();
  void release_ended();

  std::uint64_t batch_ = 0;
  QueueId id_;
  std::vector<Held> open_;
  std::list<Batch> closed_;
};

}  // namespace upsweep::detail
