#include "memory/cells.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "devices/device_state.hpp"
#include "queue/fault_batch.hpp"

namespace upsweep::detail {
namespace {

constexpr std::size_t kSmallestCell = 16;
constexpr std::size_t kSlabBytes = 16 << 10;

class WholeCell final : public Storage {
 public:
  explicit WholeCell(std::shared_ptr<Storage> lease)
      : Storage(lease->device(), lease->handle(), *lease->block()), lease_(std::move(lease)) {}

  [[nodiscard]] Suspects* suspects() override { return &suspects_; }

 private:
  std::shared_ptr<Storage> lease_;
  Suspects suspects_;
};

}  // namespace

class Cells::Lease final : public Storage {
 public:
  Lease(Cells& cells, Slabs& slabs, std::size_t offset)
      : Storage(cells.device_, slabs.list.front().block->handle()),
        cells_(cells),
        slabs_(slabs),
        slab_(slabs.list.begin()),
        offset_(offset) {}
  ~Lease() override { cells_.give_back(slabs_, slab_, offset_); }

  [[nodiscard]] Suspects* suspects() override { return &suspects_; }

 private:
  Cells& cells_;
  Slabs& slabs_;
  std::list<Slab>::iterator slab_;
  std::size_t offset_;
  Suspects suspects_;
};

View Cells::take(std::size_t bytes) {
  const std::size_t size = std::bit_ceil(std::max(bytes, kSmallestCell));
  std::unique_lock lock(mutex_);
  Slabs& slabs = slabs_[size];
  std::list<Slab>& list = slabs.list;
  if (list.empty() || list.front().free.empty()) {
    lock.unlock();  // an allocation that fails at first makes the queues give their cells back
    const std::size_t slab_bytes = std::max(kSlabBytes, size);
    Slab fresh{device_.allocate(slab_bytes, Purpose::scratch), slab_bytes / size, {}};
    fresh.free.reserve(fresh.cells);
    for (std::size_t offset = 0; offset < slab_bytes; offset += size) fresh.free.push_back(offset);
    lock.lock();
    list.push_front(std::move(fresh));
  }
  Slab& slab = list.front();
  View view{std::make_shared<Lease>(*this, slabs, slab.free.back()), slab.free.back(), 1};
  if (slab.is_idle()) slabs.has_idle = false;
  slab.free.pop_back();
  if (slab.free.empty()) list.splice(list.end(), list, list.begin());
  return view;
}

View Cells::whole(std::shared_ptr<Storage> block) { return {std::make_shared<WholeCell>(std::move(block)), 0, 1}; }

void Cells::give_back(Slabs& slabs, std::list<Slab>::iterator slab, std::size_t offset) {
  std::list<Slab> unwanted;  // it goes after the lock, as freeing may wait for the device
  const std::scoped_lock lock(mutex_);
  if (slab->free.empty()) slabs.list.splice(slabs.list.begin(), slabs.list, slab);
  slab->free.push_back(offset);  // within its capacity
  if (slab->is_idle() && std::exchange(slabs.has_idle, true)) unwanted.splice(unwanted.end(), slabs.list, slab);
}

}  // namespace upsweep::detail
