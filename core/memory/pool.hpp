// All the memory that Upsweep takes from a device: for buffers, for the temporaries of calls, and for queues' own use.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <tuple>

#include "backend/backend.hpp"
#include "memory/storage.hpp"
#include "support/batch_mark.hpp"
#include "support/fork_safe_mutex.hpp"

namespace upsweep::detail {

using QueueId = std::uint64_t;
inline constexpr QueueId kNoQueue = 0;

/// A queue, as the blocks that it has fenced know it.
struct Fencer {
  explicit Fencer(QueueId queue) : id(queue) {}

  QueueId id;
  /// Set once another queue, or the host, has had to wait at such a fence.
  std::atomic<bool> has_delayed_others = false;
};

enum class Purpose : std::uint8_t { buffer, scratch };

/// Hands out blocks, each a whole allocation of the backend's, and keeps those that come back.
///
/// A block is *leased* while a Storage names it, and *held* while a queue may have work on it. One that is neither is
/// *idle*, and anyone may take it. One that is only held, by one queue, may be taken again for that queue's later work,
/// which comes after the earlier. Idle blocks are bounded, and are freed whenever an allocation fails.
class Pool {
 public:
  struct Release {
    void operator()(PoolBlock* block) const noexcept;
  };
  using Hold = std::unique_ptr<PoolBlock, Release>;

  explicit Pool(DeviceState& device);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// These two give null if no block fits. What `take_held` gives for a buffer needs PoolBlock::fence.
  std::shared_ptr<Storage> take_idle(std::size_t bytes, Purpose purpose);
  std::shared_ptr<Storage> take_held(std::size_t bytes, Purpose purpose, QueueId queue);
  /// An idle block, or else a new one. It waits for no queue.
  std::shared_ptr<Storage> take(std::size_t bytes, Purpose purpose);

  /// The block is leased.
  static Hold hold(PoolBlock& block, QueueId queue);

  /// Whether any block is only held, and whether those would take the pool past its limit. The queues that hold them
  /// should then see if their work has ended.
  [[nodiscard]] bool has_dropped_blocks() const { return dropped_bytes_.load(std::memory_order_relaxed) != 0; }
  [[nodiscard]] bool is_over_limit() const {
    return has_dropped_blocks() && idle_bytes_ + dropped_bytes_ > most_idle_bytes_;
  }

  /// Frees the idle blocks, and says whether there were any.
  bool trim();
  /// The same for every pool, as two devices may draw on the same memory.
  static bool trim_all();

  /// Fills in the figures that are about memory.
  void count(Statistics& statistics) const;

 private:
  friend class PoolBlock;
  class Lease;
  struct EndLease;
  struct Doomed;
  using Blocks = std::list<PoolBlock>;
  using Key = std::tuple<QueueId, Purpose, std::size_t>;  // an idle block has no queue, and counts as a buffer
  using Index = std::multimap<Key, PoolBlock*>;

  std::shared_ptr<Storage> take_between(const Key& least, std::size_t most_bytes, Purpose purpose);
  std::shared_ptr<Storage> take_new(std::size_t bytes, Purpose purpose);
  std::size_t size_to_allocate(std::size_t bytes);

  // These need the lock, and cannot fail.
  void file(PoolBlock& block, Doomed& doomed);
  void unlist(PoolBlock& block);
  void shrink_to(std::size_t bytes, Doomed& doomed);

  DeviceState& device_;
  std::size_t most_idle_bytes_;

  mutable ForkSafeMutex mutex_;
  Blocks idle_;  // the longest idle first
  Blocks busy_;
  Index index_;  // of the blocks that may be taken
  std::atomic<std::size_t> idle_bytes_ = 0;
  std::atomic<std::size_t> dropped_bytes_ = 0;  // held, but not leased
  std::size_t scratch_bytes_ = 0;
  std::size_t allocations_ = 0;
};

/// Only one who has a block's lease may use these functions.
class PoolBlock {
 public:
  PoolBlock(Pool& pool, std::unique_ptr<backend::Memory> memory, std::size_t bytes, Purpose purpose);
  PoolBlock(const PoolBlock&) = delete;
  PoolBlock& operator=(const PoolBlock&) = delete;
  ~PoolBlock();

  [[nodiscard]] Purpose purpose() const { return purpose_; }

  /// A buffer may go straight to another queue. So if the queue that took it may still have work on the block from an
  /// earlier lease, this marks where that work ends.
  void fence(backend::Queue& queue, const std::shared_ptr<Fencer>& fencer);
  /// What the work of this queue, or of the host if there is none, must wait for. It is usually null.
  [[nodiscard]] backend::Event* fence_for(QueueId queue) {
    const QueueId fenced = fenced_by_.load(std::memory_order_acquire);
    return fenced == kNoQueue || fenced == queue ? nullptr : pending_fence();
  }

  /// For a block whose address the user takes. We see none of their work on it, so it is never leased again.
  void expose();

  BatchMark batch;

 private:
  friend class Pool;

  backend::Event* pending_fence();

  Pool& pool_;
  std::unique_ptr<backend::Memory> memory_;
  std::size_t bytes_;
  Purpose purpose_;
  std::unique_ptr<backend::Event> fence_;
  std::shared_ptr<Fencer> fencer_;
  std::atomic<QueueId> fenced_by_ = kNoQueue;
  std::atomic<bool> is_exposed_ = false;

  // These are under the pool's lock.
  bool is_leased_ = true;
  bool was_outgrown_ = false;
  std::size_t holds_ = 0;
  QueueId holder_ = kNoQueue;  // of them all, if there is just one
  Pool::Blocks::iterator self_;
  Pool::Index::iterator entry_;   // while it is in the index
  Pool::Index::node_type spare_;  // while it is not, so that giving back needs no memory
};

}  // namespace upsweep::detail
