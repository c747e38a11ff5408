#include <algorithm>
#include <bit>

#include "cpu/atomics/own_tables.hpp"
#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {
namespace {

/// Native code keeps less than the interpreter, and so takes longer tiles, as each has some work at its start.
std::size_t native_tile(const Kernel& kernel) {
  constexpr std::size_t kLongest = 4096;
  constexpr std::size_t kScratchBytes = 16 << 10;
  if (!kernel.store.is_worth_compiling()) return kernel.tile;
  const Loops& loops = kernel.store.within_leg ? kernel.store.within_leg->loops : kernel.store.loops;
  if (loops.loops.size() == 1) return kLongest;
  return std::clamp(std::bit_floor(kScratchBytes / (loops.bytes_before_outputs + 1)), kernel.tile, kLongest);
}

/// Whether native code loses more by the short tiles of a streaming call than it gains. A stencil has much to do at the
/// start of each, and the processor's own prefetcher keeps up with a scalar loop, or one in place.
bool shuns_streaming(const Kernel& kernel, const Context& context) {
  if (context.streaming == nullptr) return true;
  const auto& leg = kernel.store.within_leg;
  if (leg && leg->legs.slots.size() > kernel.program.slots.size() + 1) return true;
  return kernel.output_bytes == 0 && !(leg ? leg->loops : kernel.store.loops).is_one_vector_loop();
}

}  // namespace

void run_map(const Kernel& kernel, const Context& context, Workers& workers) {
  const std::uint64_t count = context.launch.outputs;
  const std::size_t longest = context.native.store != nullptr ? native_tile(kernel) : kernel.tile;
  const bool is_cold = context.is_cold && (context.native.store == nullptr || !shuns_streaming(kernel, context));
  const StreamingCopy streaming = is_cold ? context.streaming : nullptr;
  // Short tiles spread the prefetches and the streaming stores evenly.
  const std::size_t tile = is_cold ? std::min<std::size_t>(longest, 256) : longest;
  const std::uint64_t tiles = (count + tile - 1) / tile;
  const Effort effort(kernel, context);
  OwnTables tables(kernel, context.launch, effort.workers(tiles), workers.shared_arena());
  Tickets tickets;
  workers.run(effort, tables.is_quicker_alone() ? 1 : tiles, [&](const Worker& worker) {
    // Long stretches suit the processor's prefetcher; many of them balance the load.
    const std::uint64_t most = std::max<std::uint64_t>(16 * kernel.chunk() / tile, 1);
    const std::uint64_t stretch = worker.is_dealt ? tile : std::clamp<std::uint64_t>(tiles / 256, 1, most) * tile;
    const backend::Launch launch = tables.begin(worker);
    const Context own{launch, is_cold, streaming, context.native, worker.count == 1 || tables.are_all_own()};
    Frame frame(kernel.store, context.native.store, own, worker.arena, std::min<std::uint64_t>(kernel.tile, count),
                std::min<std::uint64_t>(native_tile(kernel), count));
    Assignment assignment(worker, (count + stretch - 1) / stretch, tickets, worker.is_dealt);
    for (std::uint64_t piece = 0; assignment.take(piece);) {
      const std::uint64_t end = std::min((piece + 1) * stretch, count);
      for (std::uint64_t first = piece * stretch; first < end; first += tile) {
        if (is_cold) frame.prefetch(first + kItemsAhead, tile);
        frame.run(first, std::min<std::uint64_t>(tile, end - first));
      }
    }
  });
  tables.merge(context, workers);
}

}  // namespace upsweep::cpu
