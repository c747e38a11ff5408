#include <algorithm>

#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {

void run_map(const Kernel& kernel, const Context& context, Workers& workers) {
  const std::uint64_t count = context.launch.outputs;
  // Short tiles spread the prefetches and the streaming stores evenly.
  const std::size_t tile = context.streaming != nullptr ? std::min<std::size_t>(kernel.tile, 256) : kernel.tile;
  const Effort effort(kernel, context);
  Tickets tickets;
  workers.run(effort, (count + tile - 1) / tile, [&](const Worker& worker) {
    // Long stretches suit the processor's prefetcher; many of them balance the load.
    const std::uint64_t stretch =
        worker.is_dealt ? tile : std::clamp<std::uint64_t>(count / tile / 256, 1, 16 * kernel.chunk() / tile) * tile;
    Frame frame(kernel.store, context.native.store, context, worker.arena, std::min<std::uint64_t>(tile, count));
    Assignment assignment(worker, (count + stretch - 1) / stretch, tickets, worker.is_dealt);
    for (std::uint64_t piece = 0; assignment.take(piece);) {
      const std::uint64_t end = std::min((piece + 1) * stretch, count);
      for (std::uint64_t first = piece * stretch; first < end; first += tile) {
        if (context.streaming != nullptr) frame.prefetch(first + kItemsAhead, tile);
        frame.run(first, std::min<std::uint64_t>(tile, end - first));
      }
    }
  });
}

}  // namespace upsweep::cpu
