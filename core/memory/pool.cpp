#include "memory/pool.hpp"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "devices/device_state.hpp"
#include "support/poison.hpp"
#include "support/settings.hpp"

namespace upsweep::detail {
namespace {

constexpr std::size_t kMostIdleBlocks = 4096;

std::size_t usual_limit(const DeviceInfo& device) {
  // The host's memory is shared with other programs, which cannot ask for it back.
  constexpr std::size_t kMostOnHost = 256 << 20;
  return std::min(device.memory / 16, device.is_gpu ? SIZE_MAX : kMostOnHost);
}

/// By how much a block may be larger than what was asked for.
std::size_t slack(std::size_t bytes) { return std::max<std::size_t>(bytes / 8, 512); }

struct Pools {
  ForkSafeMutex mutex;
  std::vector<Pool*> all;
};

Pools& pools = *new Pools;  // static Buffers may outlive anything

}  // namespace

/// Blocks to free. Declare it before a lock, as freeing may wait for the device.
struct Pool::Doomed {
  Blocks blocks;
};

struct Pool::EndLease {
  void operator()(PoolBlock* block) const noexcept {
    Pool& pool = block->pool_;
    if (pool.device_.is_host()) poison(block->memory_->handle(), block->bytes_);
    Doomed doomed;
    const std::scoped_lock lock(pool.mutex_);
    block->is_leased_ = false;
    block->fenced_by_ = kNoQueue;
    if (block->holds_ != 0) pool.dropped_bytes_ += block->bytes_;
    pool.file(*block, doomed);
  }
};

class Pool::Lease final : public Storage {
 public:
  using Leased = std::unique_ptr<PoolBlock, EndLease>;

  static std::shared_ptr<Storage> of(PoolBlock& block, std::size_t bytes) {
    Leased leased(&block);
    if (block.pool_.device_.is_host()) {
      poison(block.memory_->handle(), block.bytes_);
      unpoison(block.memory_->handle(), bytes);
    }
    return std::make_shared<Lease>(std::move(leased));
  }

  explicit Lease(Leased block)
      : Storage(block->pool_.device_, block->memory_->handle(), *block), block_(std::move(block)) {}

 private:
  Leased block_;
};

Pool::Pool(DeviceState& device)
    : device_(device), most_idle_bytes_(memory_limit("UPSWEEP_POOL_MIB", usual_limit(device.info()), "none")) {
  const std::scoped_lock lock(pools.mutex);
  pools.all.push_back(this);
}

Pool::~Pool() {
  const std::scoped_lock lock(pools.mutex);
  std::erase(pools.all, this);
}

std::shared_ptr<Storage> Pool::take_idle(std::size_t bytes, Purpose purpose) {
  return take_between({kNoQueue, Purpose::buffer, bytes}, bytes + slack(bytes), purpose);
}

std::shared_ptr<Storage> Pool::take_held(std::size_t bytes, Purpose purpose, QueueId queue) {
  // A temporary soon comes back, so a much larger block will do. A queue that runs ahead then holds few of them.
  return take_between({queue, purpose, bytes}, (purpose == Purpose::scratch ? 8 * bytes : bytes) + slack(bytes),
                      purpose);
}

std::shared_ptr<Storage> Pool::take_between(const Key& least, std::size_t most_bytes, Purpose purpose) {
  const auto [queue, filed_purpose, bytes] = least;
  std::unique_lock lock(mutex_);
  const auto found = index_.lower_bound(least);
  if (found == index_.end() || found->first > Key(queue, filed_purpose, most_bytes)) return nullptr;
  PoolBlock& block = *found->second;
  unlist(block);
  if (queue == kNoQueue) {
    busy_.splice(busy_.end(), idle_, block.self_);
    idle_bytes_ -= block.bytes_;
    block.purpose_ = purpose;
    if (purpose == Purpose::scratch) scratch_bytes_ += block.bytes_;
  } else {
    dropped_bytes_ -= block.bytes_;
  }
  block.is_leased_ = true;
  lock.unlock();
  return Lease::of(block, bytes);
}

std::shared_ptr<Storage> Pool::take(std::size_t bytes, Purpose purpose) {
  if (auto idle = take_idle(bytes, purpose)) return idle;
  return take_new(bytes, purpose);
}

// Just what was asked for, unless a block has only just been outgrown: sizes that creep up would otherwise never fit.
// Each block is outgrown only once, so that a stale one does not inflate many.
std::size_t Pool::size_to_allocate(std::size_t bytes) {
  if (bytes + slack(bytes) > most_idle_bytes_) return bytes;
  const std::scoped_lock lock(mutex_);
  for (auto group = index_.begin(); group != index_.end();) {
    const auto [queue, purpose, smallest] = group->first;
    const auto end = index_.lower_bound({queue, purpose, bytes});
    for (auto near = index_.lower_bound({queue, purpose, bytes - std::min(bytes, slack(bytes))}); near != end; ++near) {
      if (!std::exchange(near->second->was_outgrown_, true)) return bytes + slack(bytes);
    }
    group = index_.upper_bound({queue, purpose, SIZE_MAX});
  }
  return bytes;
}

std::shared_ptr<Storage> Pool::take_new(std::size_t bytes, Purpose purpose) {
  std::size_t size = size_to_allocate(bytes);
  std::unique_ptr<backend::Memory> memory;
  try {
    memory = device_.backend().allocate(size);
  } catch (const Error& error) {
    if (error.code() != Errc::out_of_memory || (!trim_all() && size == bytes)) throw;
    size = bytes;
    memory = device_.backend().allocate(size);
  }
  Blocks fresh;
  PoolBlock& block = fresh.emplace_back(*this, std::move(memory), size, purpose);
  block.self_ = fresh.begin();
  {
    const std::scoped_lock lock(mutex_);
    busy_.splice(busy_.end(), fresh);
    ++allocations_;
    if (purpose == Purpose::scratch) scratch_bytes_ += size;
  }
  return Lease::of(block, bytes);
}

Pool::Hold Pool::hold(PoolBlock& block, QueueId queue) {
  const std::scoped_lock lock(block.pool_.mutex_);
  block.holder_ = block.holds_ == 0 || block.holder_ == queue ? queue : kNoQueue;
  ++block.holds_;
  return Hold(&block);
}

void Pool::Release::operator()(PoolBlock* block) const noexcept {
  Pool& pool = block->pool_;
  Doomed doomed;
  const std::scoped_lock lock(pool.mutex_);
  if (--block->holds_ != 0 || block->is_leased_) return;
  pool.dropped_bytes_ -= block->bytes_;
  pool.file(*block, doomed);
}

/// Puts a block that is not leased where it belongs.
void Pool::file(PoolBlock& block, Doomed& doomed) {
  unlist(block);
  const auto list = [&](const Key& key) {
    block.spare_.key() = key;
    // Before its equals, as the latest to be used is the likeliest to be in a cache.
    block.entry_ = index_.insert(index_.lower_bound(key), std::move(block.spare_));
  };
  if (block.holds_ != 0) {
    if (block.holder_ != kNoQueue && !block.is_exposed_) list({block.holder_, block.purpose_, block.bytes_});
    return;
  }
  if (block.purpose_ == Purpose::scratch) scratch_bytes_ -= block.bytes_;
  if (block.is_exposed_ || block.bytes_ > most_idle_bytes_) {
    doomed.blocks.splice(doomed.blocks.end(), busy_, block.self_);
    return;
  }
  list({kNoQueue, Purpose::buffer, block.bytes_});
  idle_.splice(idle_.end(), busy_, block.self_);
  idle_bytes_ += block.bytes_;
  shrink_to(most_idle_bytes_, doomed);
}

void Pool::unlist(PoolBlock& block) {
  if (block.spare_.empty()) block.spare_ = index_.extract(block.entry_);
}

void Pool::shrink_to(std::size_t bytes, Doomed& doomed) {
  while (idle_bytes_ > bytes || idle_.size() > kMostIdleBlocks) {
    unlist(idle_.front());
    idle_bytes_ -= idle_.front().bytes_;
    doomed.blocks.splice(doomed.blocks.end(), idle_, idle_.begin());
  }
}

bool Pool::trim() {
  Doomed doomed;
  const std::scoped_lock lock(mutex_);
  shrink_to(0, doomed);
  return !doomed.blocks.empty();
}

bool Pool::trim_all() {
  const std::scoped_lock lock(pools.mutex);
  bool has_freed = false;
  for (Pool* const pool : pools.all) has_freed |= pool->trim();
  return has_freed;
}

void Pool::count(Statistics& statistics) const {
  const std::scoped_lock lock(mutex_);
  statistics.allocations = allocations_;
  statistics.scratch_bytes = scratch_bytes_;
  statistics.cached_bytes = idle_bytes_;
}

PoolBlock::PoolBlock(Pool& pool, std::unique_ptr<backend::Memory> memory, std::size_t bytes, Purpose purpose)
    : pool_(pool), memory_(std::move(memory)), bytes_(bytes), purpose_(purpose) {
  Pool::Index own{{{}, this}};
  spare_ = own.extract(own.begin());
}

PoolBlock::~PoolBlock() {
  if (pool_.device_.is_host()) unpoison(memory_->handle(), bytes_);
  pool_.device_.dispose(fence_);
  pool_.device_.dispose(memory_);
}

void PoolBlock::fence(backend::Queue& queue, const std::shared_ptr<Fencer>& fencer) {
  queue.record_fence(fence_);
  fencer_ = fencer;
  fenced_by_.store(fencer->id, std::memory_order_release);
}

backend::Event* PoolBlock::pending_fence() {
  if (fence_->has_happened()) {
    fenced_by_ = kNoQueue;
    return nullptr;
  }
  fencer_->has_delayed_others = true;
  return fence_.get();
}

void PoolBlock::expose() {
  if (pool_.device_.is_host()) return;  // where freeing would wait for nothing either
  is_exposed_ = true;
  if (backend::Event* const fence = fence_for(kNoQueue)) fence->wait();
}

}  // namespace upsweep::detail
