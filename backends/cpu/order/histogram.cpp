// Each worker counts into bins of its own. The calling thread adds those up, and stores them.

#include <algorithm>
#include <array>

#include "cpu/order/team.hpp"
#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {
namespace {

/// Items that are left out take turns at this many bins, so that no count waits for the one before.
constexpr std::size_t kSpareBins = 8;
constexpr std::size_t kStretch = 16 << 10;

}  // namespace

void run_histogram(const Kernel& kernel, const Context& context, Workers& workers) {
  const std::uint64_t items = context.launch.inputs;
  const std::size_t bins = context.launch.outputs;
  const std::size_t pitch = bins + 2 * kSpareBins;  // the others keep workers out of each other's cache lines
  const std::uint64_t stretches = (items + kStretch - 1) / kStretch;
  const Effort effort(kernel, context);
  const std::size_t tables = effort.workers(stretches);
  Arena& shared = workers.shared_arena();
  Frame store(kernel.store, context.native.store, context, shared, kernel.tile);
  auto* const totals = shared.take<std::uint64_t>(tables * pitch);
  std::fill_n(totals, tables * pitch, 0);

  Tickets tickets;
  workers.run(effort, stretches, [&](const Worker& worker) {
    Frame load(kernel.load, context.native.load, context, worker.arena, kernel.tile);
    std::uint64_t* const counts = totals + worker.rank * pitch;
    Assignment assignment(worker, stretches, tickets, worker.is_dealt);
    for (std::uint64_t s = 0; assignment.take(s);) {
      for_each_tile(s * kStretch, std::min((s + 1) * kStretch, items), kernel.tile,
                    [&](std::uint64_t first, std::size_t count) {
                      load.run(first, count);
                      const auto* const named = reinterpret_cast<const std::uint64_t*>(load.result(0));
                      const std::size_t spare = bins;
#pragma GCC unroll 8
                      for (std::size_t i = 0; i < count; ++i)
                        ++counts[std::min<std::uint64_t>(named[i], spare + i % kSpareBins)];
                    });
    }
  });
  for (std::size_t table = 1; table < tables; ++table) {
    for (std::size_t bin = 0; bin < bins; ++bin) totals[bin] += totals[table * pitch + bin];
  }
  for_each_tile(0, bins, kernel.tile, [&](std::uint64_t first, std::size_t count) {
    store.run(first, count, std::array{reinterpret_cast<std::byte*>(totals + first)}.data());
  });
}

}  // namespace upsweep::cpu
