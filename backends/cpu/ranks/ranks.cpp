// Threads draw chunks in order. Each packs its chunk's flagged items, publishes how many there are, and stores them
// once it knows the counts before it. So the input is read once.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstring>
#include <span>

#include "cpu/interpreter/tiles.hpp"
#include "cpu/primitives/primitives.hpp"
#include "cpu/vector/packing.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kTileBytes = 32 << 10;
constexpr std::size_t kChunkBytes = 128 << 10;

/// One thread's means to pack and store flagged items.
class Packer {
 public:
  /// It holds up to `capacity` items.
  Packer(const Kernel& kernel, const Context& context, Arena& arena, std::size_t tile, std::size_t capacity)
      : kernel_(kernel),
        tile_(tile),
        needs_positions_(
            std::ranges::count(kernel.program.store.nodes, ir::Node{ir::Op::parameter, kernel.program.fields[0]}) != 0),
        load_(kernel.load, context.native.load, context, arena, tile),
        store_(kernel.store, context.native.store, context, arena, tile),
        last_(kernel.tally, nullptr, context, arena, 1),
        bits_(arena.take<std::uint64_t>(tile / 64 + 1)),
        packed_(arena.take<std::byte*>(kernel.fields.size()), kernel.fields.size()),
        parameters_(arena.take<std::byte*>(packed_.size())) {
    for (std::size_t f = 0; f < packed_.size(); ++f)
      packed_[f] = arena.take<std::byte>((capacity + kPackingSlack) * kernel.fields[f].item_bytes);
  }

  /// These two return how many of the items are flagged.
  std::size_t count(std::uint64_t first, std::uint64_t end) {
    std::size_t flagged = 0;
    for_each_tile(first, end, tile_, [&](std::uint64_t at, std::size_t items) { flagged += load(at, items); });
    return flagged;
  }

  std::size_t pack(std::uint64_t first, std::uint64_t end) {
    std::size_t held = 0;
    for_each_tile(first, end, tile_, [&](std::uint64_t at, std::size_t items) {
      const Flags flags{bits_, items, load(at, items)};
      if (flags.set == 0) return;
      if (needs_positions_) steps_.positions[size_class(0)](flags, at, place(0, held));
      for (std::size_t f = 1; f < packed_.size(); ++f)
        steps_.items[size_class(f)](flags, load_.result(f), place(f, held));
      held += flags.set;
    });
    return held;
  }

  /// What `pack` has left.
  void store(std::uint64_t rank, std::size_t held) {
    for_each_tile(0, held, tile_, [&](std::size_t at, std::size_t items) {
      for (std::size_t f = 0; f < packed_.size(); ++f) parameters_[f] = place(f, at);
      store_.run(rank + at, items, parameters_);
    });
  }

  void store_last(std::uint64_t index, std::uint64_t rank) {
    const std::uint64_t mark = 2 * rank + load(index, 1);
    std::memcpy(parameters_[0] = packed_[0], &mark, kernel_.fields[0].item_bytes);
    for (std::size_t f = 1; f < packed_.size(); ++f) parameters_[f] = load_.result(f);
    last_.run(index, 1, parameters_);
  }

 private:
  std::size_t load(std::uint64_t first, std::size_t items) {
    load_.run(first, items);
    return steps_.bits(load_.result(0), items, bits_);
  }

  [[nodiscard]] std::size_t size_class(std::size_t field) const {
    return static_cast<std::size_t>(std::countr_zero(kernel_.fields[field].item_bytes));
  }
  [[nodiscard]] std::byte* place(std::size_t field, std::size_t at) const {
    return packed_[field] + at * kernel_.fields[field].item_bytes;
  }

  const Kernel& kernel_;
  PackingSteps steps_ = packing_steps();
  std::size_t tile_;
  bool needs_positions_;
  Frame load_;
  Frame store_;
  Frame last_;
  std::uint64_t* bits_;
  std::span<std::byte*> packed_;  // the positions, and then each field
  std::byte** parameters_;
};

}  // namespace

void run_ranks(const Kernel& kernel, const Context& context, Workers& workers) {
  const std::uint64_t last = context.launch.outputs - 1;
  const std::size_t hot_bytes = kernel.input_bytes + kernel.load.bytes_per_item + kernel.accumulator_bytes;
  const std::size_t tile =
      std::min<std::uint64_t>(std::clamp<std::size_t>(std::bit_floor(kTileBytes / hot_bytes), 64, 4096), last + 1);
  const std::size_t shared_chunk = std::max(std::bit_floor(kChunkBytes / kernel.accumulator_bytes), tile);
  const Effort effort(kernel, context);
  const std::uint64_t chunks = last / shared_chunk + 1;
  const bool may_share = effort.workers(chunks) > 1;
  // One more than each chunk's count, once that is known.
  auto* const counts = workers.shared_arena().make<std::atomic<std::uint32_t>>(may_share ? chunks : 0);
  Tickets tickets;
  workers.run(effort, chunks, [&](const Worker& worker) {
    Packer packer(kernel, context, worker.arena, tile, may_share ? shared_chunk : tile);
    std::uint64_t rank = 0;
    if (worker.count == 1) {
      for_each_tile(0, last, tile, [&](std::uint64_t first, std::size_t items) {
        const std::size_t held = packer.pack(first, first + items);
        packer.store(rank, held);
        rank += held;
      });
      packer.store_last(last, rank);
      return;
    }
    for (std::uint64_t chunk = 0, known = 0; (chunk = tickets.draw()) < chunks; known = chunk + 1) {
      const Clock::time_point start = Clock::now();
      const std::size_t held = packer.pack(chunk * shared_chunk, std::min((chunk + 1) * shared_chunk, last));
      counts[chunk].store(static_cast<std::uint32_t>(held + 1), std::memory_order_relaxed);
      // The owner of an earlier chunk may have lost its processor.
      const Clock::time_point deadline = deadline_for_others(start);
      for (; known < chunk; ++known) {
        std::uint32_t count = 0;
        const auto is_known = [&] { return (count = counts[known].load(std::memory_order_relaxed)) != 0; };
        rank +=
            spin_until(deadline, is_known) ? count - 1 : packer.count(known * shared_chunk, (known + 1) * shared_chunk);
      }
      packer.store(rank, held);
      rank += held;
      if (chunk == chunks - 1) packer.store_last(last, rank);
    }
  });
}

}  // namespace upsweep::cpu
