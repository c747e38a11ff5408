#include "runtime/kernel_cache.hpp"

#include <xxhash.h>

#include <algorithm>
#include <tuple>
#include <type_traits>

namespace upsweep::detail {

static_assert(std::has_unique_object_representations_v<ir::Node> && std::has_unique_object_representations_v<ir::Slot>,
              "tapes are hashed as bytes");

CachedKernel& KernelCache::entry(const ir::Tape& tape) {
  const std::uint64_t hash =
      XXH3_64bits(tape.nodes.data(), tape.nodes.size_bytes()) ^ XXH3_64bits(tape.slots.data(), tape.slots.size_bytes());
  const std::scoped_lock lock(mutex_);
  for (auto [found, end] = entries_.equal_range(hash); found != end; ++found) {
    CachedKernel& known = found->second;
    if (known.kind == tape.kind && known.layout == tape.layout && std::ranges::equal(known.nodes, tape.nodes) &&
        std::ranges::equal(known.slots, tape.slots)) {
      return known;
    }
  }
  CachedKernel& fresh = entries_.emplace(std::piecewise_construct, std::tuple(hash), std::tuple())->second;
  fresh.kind = tape.kind;
  fresh.layout = tape.layout;
  fresh.nodes.assign(tape.nodes.begin(), tape.nodes.end());
  fresh.slots.assign(tape.slots.begin(), tape.slots.end());
  return fresh;
}

}  // namespace upsweep::detail
