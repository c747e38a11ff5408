#include "cache/kernel_cache.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace upsweep::detail {

static_assert(std::has_unique_object_representations_v<ir::Node> && std::has_unique_object_representations_v<ir::Slot>,
              "tapes are hashed and compared as bytes");

namespace {

template <class T>
bool is_same(const std::vector<T>& a, std::span<const T> b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), b.size_bytes()) == 0);
}

std::size_t weight_of(std::size_t nodes) {
  return (nodes + KernelCache::kNodesInAKernel - 1) / KernelCache::kNodesInAKernel;
}

}  // namespace

bool KernelCache::Entry::is_of(const ir::Tape& tape) const {
  return static_cast<int>(kind) == static_cast<int>(tape.kind) && layout == tape.layout && is_same(nodes, tape.nodes) &&
         is_same(slots, tape.slots);
}

KernelCache::Handle KernelCache::entry(const ir::Tape& tape) {
  const std::uint64_t hash =
      XXH3_64bits(tape.nodes.data(), tape.nodes.size_bytes()) ^ XXH3_64bits(tape.slots.data(), tape.slots.size_bytes());
  std::atomic<Entry*>& recent = recent_[(hash + static_cast<unsigned>(tape.kind)) % recent_.size()];
  Handle known(recent.load(std::memory_order_acquire));
  if (!known || !known.entry_->is_of(tape)) {
    known = find_or_add(tape, hash);
    recent.store(known.entry_, std::memory_order_release);
  }
  const std::uint64_t now = misses_.load(std::memory_order_relaxed);
  std::atomic<std::uint64_t>& last_use = known.entry_->last_use;
  if (last_use.load(std::memory_order_relaxed) != now) last_use.store(now, std::memory_order_relaxed);
  return known;
}

KernelCache::Handle KernelCache::find_or_add(const ir::Tape& tape, std::uint64_t hash) {
  std::vector<std::unique_ptr<backend::Kernel>> dropped;  // outlives the lock
  const std::scoped_lock lock(mutex_);
  for (auto [found, end] = by_hash_.equal_range(hash); found != end; ++found) {
    if (found->second->is_of(tape)) return Handle(found->second);
  }
  const std::size_t weight = weight_of(tape.nodes.size());
  if (weight_ + weight > kCapacity) make_room(weight, dropped);

  if (vacant_.empty()) vacant_.emplace_front();
  Entry& fresh = vacant_.front();
  fresh.hash = hash;
  fresh.kind = tape.kind;
  fresh.layout = tape.layout;
  fresh.nodes.assign(tape.nodes.begin(), tape.nodes.end());
  fresh.slots.assign(tape.slots.begin(), tape.slots.end());
  by_hash_.emplace(hash, &fresh);  // the last step that can fail
  occupied_.splice(occupied_.end(), vacant_, vacant_.begin());
  weight_ += weight;
  ++misses_;
  fresh.handles.fetch_sub(kVacant, std::memory_order_release);
  return Handle(&fresh);
}

// It frees a sixteenth more than is needed, so that a run of new kernels seldom has to sort.
void KernelCache::make_room(std::size_t weight, std::vector<std::unique_ptr<backend::Kernel>>& dropped) {
  std::vector<std::pair<std::uint64_t, std::list<Entry>::iterator>> by_use;
  for (auto entry = occupied_.begin(); entry != occupied_.end(); ++entry) by_use.emplace_back(entry->last_use, entry);
  std::ranges::sort(by_use, {}, [](const auto& use) { return use.first; });
  dropped.reserve(by_use.size());

  for (const auto& use : by_use) {
    if (weight_ + weight <= kCapacity - kCapacity / 16) return;
    Entry& entry = *use.second;
    if (std::uint64_t none = 0; !entry.handles.compare_exchange_strong(none, kVacant)) continue;
    auto place = by_hash_.equal_range(entry.hash).first;
    while (place->second != &entry) ++place;
    by_hash_.erase(place);
    weight_ -= weight_of(entry.nodes.size());
    entry.nodes = std::vector<ir::Node>();
    entry.cached.ready = false;
    dropped.push_back(std::move(entry.cached.kernel));
    vacant_.splice(vacant_.end(), occupied_, use.second);
  }
}

}  // namespace upsweep::detail
