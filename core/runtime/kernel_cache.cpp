#include "runtime/kernel_cache.hpp"

#include <xxhash.h>

#include <cstring>
#include <tuple>
#include <type_traits>

namespace upsweep::detail {

static_assert(std::has_unique_object_representations_v<ir::Node> && std::has_unique_object_representations_v<ir::Slot>,
              "tapes are hashed and compared as bytes");

namespace {

template <class T>
bool is_same(const std::vector<T>& a, std::span<const T> b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), b.size_bytes()) == 0);
}

bool is_of(const CachedKernel& known, const ir::Tape& tape) {
  return known.kind == tape.kind && known.layout == tape.layout && is_same(known.nodes, tape.nodes) &&
         is_same(known.slots, tape.slots);
}

}  // namespace

CachedKernel& KernelCache::entry(const ir::Tape& tape) {
  const std::uint64_t hash =
      XXH3_64bits(tape.nodes.data(), tape.nodes.size_bytes()) ^ XXH3_64bits(tape.slots.data(), tape.slots.size_bytes());
  std::atomic<CachedKernel*>& recent = recent_[(hash + static_cast<unsigned>(tape.kind)) % recent_.size()];
  CachedKernel* known = recent.load(std::memory_order_acquire);
  if (known == nullptr || !is_of(*known, tape)) {
    known = &find_or_add(tape, hash);
    recent.store(known, std::memory_order_release);
  }
  return *known;
}

CachedKernel& KernelCache::find_or_add(const ir::Tape& tape, std::uint64_t hash) {
  const std::scoped_lock lock(mutex_);
  for (auto [found, end] = entries_.equal_range(hash); found != end; ++found) {
    if (is_of(found->second, tape)) return found->second;
  }
  CachedKernel& fresh = entries_.emplace(std::piecewise_construct, std::tuple(hash), std::tuple())->second;
  fresh.kind = tape.kind;
  fresh.layout = tape.layout;
  fresh.nodes.assign(tape.nodes.begin(), tape.nodes.end());
  fresh.slots.assign(tape.slots.begin(), tape.slots.end());
  return fresh;
}

}  // namespace upsweep::detail
