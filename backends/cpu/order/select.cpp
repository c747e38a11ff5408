// A batch holds the best items so far. Only those that beat the last of them join it, and now and then it is sorted and
// cut short.

#include <algorithm>

#include "cpu/order/line.hpp"

namespace upsweep::cpu {
namespace {

/// How many items a batch gathers before it is sorted.
std::size_t quota_for(std::size_t kept) { return kept + std::max<std::size_t>(kept, 16); }

}  // namespace

std::size_t selection_capacity(const Kernel& kernel, std::uint64_t kept) { return quota_for(kept) + kernel.tile; }

void select(Member& member, const Place& in, std::uint64_t length, const Place& out, std::size_t kept) {
  Port& port = member.port;
  Batch& batch = member.batch;
  const std::size_t quota = quota_for(kept);
  std::size_t held = std::min<std::uint64_t>(quota, length);
  port.read(in, 0, held, batch.items(), 0);
  for (std::uint64_t first = held; first < length;) {
    if (held >= quota) {
      batch.sort(held);
      held = kept;
      batch.set_bar(kept - 1);
    }
    // The bar is low at first, so it must not have to serve for long.
    const auto count = std::min<std::uint64_t>({port.tile(), first, length - first});
    const Arrays items = port.read(in, first, count);
    const std::size_t picked = batch.pick_contenders(items, count);
    batch.take_picked(items, picked, held);
    held += picked;
    first += count;
  }
  batch.sort(held);
  port.write(out, 0, kept, batch.items(), 0);
}

}  // namespace upsweep::cpu
