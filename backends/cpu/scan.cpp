// Threads draw chunks in order. A thread totals a chunk and publishes that, then scans it while it is still in the
// cache, so memory is read once. It totals its next chunk between the tiles of that scan, so reading and writing
// overlap.

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <thread>

#include "cpu/chunk.hpp"
#include "cpu/primitives.hpp"

namespace upsweep::cpu {
namespace {

/// What the threads share. Only totals are published, never prefixes, so no chain of waits runs through the array.
struct Board {
  std::uint64_t chunks;
  Columns totals;
  std::atomic<bool>* is_published;
  Tickets tickets;
};

class Scanner {
 public:
  Scanner(const Kernel& kernel, const Call& call, Arena& arena, Board& board)
      : kernel_(kernel),
        launch_(call.launch),
        board_(board),
        accumulators_(kernel, call, arena),
        tree_(accumulators_, launch_.inputs),
        carry_(accumulators_, launch_.inputs),
        seed_(accumulators_.seed()),
        start_(seed_),
        has_start_(kernel.seed == ir::Seed::init),
        bounds_(accumulators_.allocate(2)),
        coarse_(accumulators_.allocate(tree_.most_nodes() + 1)),
        prefixes_(accumulators_.allocate(std::min<std::uint64_t>(kernel.tile, launch_.inputs) + 1)) {
    if (!has_start_ && kernel.neutral) {
      start_ = accumulators_.allocate(1);
      std::memcpy(accumulators_.address(start_, 0), &*kernel.neutral, kernel.fields[0].item_bytes);
      has_start_ = true;
    }
  }

  void run() {
    for (std::uint64_t current = board_.chunks;;) {
      // Waiting comes before drawing, so a thread never holds an unpublished chunk while it waits.
      if (current < board_.chunks) descend(current);
      const std::uint64_t next = board_.tickets.draw();
      finish_and_total(current, next);
      if (next >= board_.chunks) return;
      tree_.close(share(next, launch_.inputs), board_.totals + next);
      board_.is_published[next].store(true, std::memory_order_release);
      current = next;
    }
  }

 private:
  /// How many of the first `count` items lie in the chunk.
  [[nodiscard]] std::size_t share(std::uint64_t chunk, std::uint64_t count) const {
    return std::min<std::uint64_t>(kernel_.chunk(), count - std::min(count, chunk * kernel_.chunk()));
  }

  void prefix_before(std::uint64_t chunk, Columns out) {
    for (std::uint64_t known = carry_.length() >> kernel_.chunk_height; known < chunk; ++known) {
      constexpr int kSpinsBeforeYielding = 2000;
      for (int spins = 0; !board_.is_published[known].load(std::memory_order_acquire);) {
        if (spins == kSpinsBeforeYielding) {
          std::this_thread::yield();
        } else {
          ++spins;
        }
      }
      carry_.push(kernel_.chunk_height, board_.totals + known);
    }
    carry_.fold(start_, has_start_, out);
  }

  void descend(std::uint64_t chunk) {
    prefix_before(chunk, bounds_);
    if (share(chunk, launch_.inputs) == kernel_.chunk()) prefix_before(chunk + 1, bounds_ + 1);
    tree_.descend(bounds_, has_start_ || chunk != 0, coarse_);
  }

  /// Either chunk may be past the end.
  void finish_and_total(std::uint64_t current, std::uint64_t next) {
    const std::uint64_t first = current * kernel_.chunk();
    const std::uint64_t next_first = next * kernel_.chunk();
    const std::size_t to_store = share(current, launch_.outputs);
    const std::size_t to_total = share(next, launch_.inputs);
    const bool are_whole = to_store == kernel_.chunk() && to_total == kernel_.chunk();
    if (are_whole && first != 0 && tree_.scan_and_add_chunk(first, coarse_, next_first)) return;

    for (std::size_t at = 0; at < std::max(to_total, to_store); at += kernel_.tile) {
      // The longer of the two steps does the prefetching.
      const std::uint64_t coming = next_first + at + kernel_.tile;
      if (at < to_total) {
        tree_.add_tile(next_first, at, std::min(kernel_.tile, to_total - at),
                       at < to_store ? ChunkTree::kNothingAhead : coming);
      }
      if (at < to_store) finish_tile(first, at, coming);
    }
  }

  void finish_tile(std::uint64_t chunk_first, std::size_t at, std::uint64_t ahead) {
    const std::uint64_t first = chunk_first + at;
    const std::size_t count = std::min<std::uint64_t>(kernel_.tile, launch_.inputs - first);
    const Columns coarse = coarse_ + (at >> ChunkTree::kTileHeight);
    const bool is_inclusive = kernel_.kind == ir::Kind::inclusive_scan;
    const bool shows_seed = first == 0 && !is_inclusive;  // which the neutral value must not stand in for
    if (count == kernel_.tile && !shows_seed && tree_.scan_tile_to_output(first, coarse, ahead)) return;

    tree_.scan_tile(first, count, coarse, has_start_ || first != 0, prefixes_, ahead);
    if (shows_seed) accumulators_.copy(seed_, prefixes_);
    accumulators_.store(first, std::min<std::uint64_t>(kernel_.tile, launch_.outputs - first),
                        prefixes_ + (is_inclusive ? 1 : 0));
  }

  const Kernel& kernel_;
  const backend::Launch& launch_;
  Board& board_;
  Accumulators accumulators_;
  ChunkTree tree_;
  Carry carry_;
  Columns seed_;
  Columns start_;  // what every prefix is folded from, if has_start_
  bool has_start_;
  Columns bounds_;
  Columns coarse_;
  Columns prefixes_;
};

}  // namespace

void run_scan(const Kernel& kernel, const Call& call, Team& team) {
  const std::uint64_t chunks = (call.launch.outputs - 1) / kernel.chunk() + 1;
  Arena& shared = team.shared_arena();
  Board board{chunks, Accumulators::allocate(kernel, shared, chunks), shared.take<std::atomic<bool>>(chunks), {}};
  std::uninitialized_value_construct_n(board.is_published, chunks);
  team.run(call.launch.outputs / kernel.chunk(), [&](Arena& arena) { Scanner(kernel, call, arena, board).run(); });
}

}  // namespace upsweep::cpu
