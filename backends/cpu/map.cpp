#include <algorithm>

#include "cpu/primitives.hpp"

namespace upsweep::cpu {

void run_map(const Kernel& kernel, const Call& call, Team& team) {
  const std::uint64_t count = call.launch.outputs;
  // Long stretches suit the processor's prefetcher; many of them balance the load.
  const std::uint64_t stretch = kernel.chunk() * std::clamp<std::uint64_t>(count / kernel.chunk() / 256, 1, 16);
  // Short tiles spread the prefetches and the streaming stores evenly.
  const std::size_t tile = call.streaming != nullptr ? std::min<std::size_t>(kernel.tile, 256) : kernel.tile;
  Tickets tickets;
  team.run(count / stretch, [&](Arena& arena) {
    Frame frame(kernel.store, call.native.store, call, arena, std::min<std::uint64_t>(tile, count));
    for (std::uint64_t first = 0; (first = tickets.draw() * stretch) < count;) {
      const std::uint64_t end = std::min(first + stretch, count);
      for (; first < end; first += tile) {
        if (call.streaming != nullptr) frame.prefetch(first + kItemsAhead, tile);
        frame.run(first, std::min<std::uint64_t>(tile, end - first));
      }
    }
  });
}

}  // namespace upsweep::cpu
