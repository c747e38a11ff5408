#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <set>
#include <variant>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/storage.hpp"

namespace upsweep::detail {

/// Keeps storage and kernels alive until a queue's work with them has ended. An event costs as much as a launch, so
/// they are held in batches with one event each, and calls that reuse the same ones add nothing.
class Retention {
 public:
  using Held = std::variant<std::shared_ptr<Storage>, KernelCache::Handle>;

  Retention();

  /// Call before the work is enqueued.
  template <class Shared>
  void hold(const Shared& shared) {
    if (!shared || shared->batch.is(batch_)) return;
    open_.emplace_back(shared);
    shared->batch.set(batch_);
  }

  /// Keeps it for as long as this lives. A graph may use it at any time.
  void pin(const Held& held) { pinned_.insert(held); }

  [[nodiscard]] bool is_due() const { return open_.size() >= kBatchSize; }

  /// Closes the open batch, and lets go of the batches whose work has ended.
  void collect(backend::Queue& queue);

  /// Call when the queue is idle.
  void release_all();

  /// Whether a graph may be using anything.
  [[nodiscard]] bool has_pins() const { return !pinned_.empty(); }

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

  void start_batch();

  std::uint64_t batch_ = 0;
  std::vector<Held> open_;
  std::list<Batch> closed_;
  std::set<Held> pinned_;
};

}  // namespace upsweep::detail
