#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cpu/accumulators.hpp"
#include "cpu/pyramid.hpp"

namespace upsweep::cpu {

/// The tree over one chunk of the input. Its lowest levels are worked out tile by tile, in the first-level cache, and
/// the rest once for the whole chunk, so that the short top levels are seldom visited.
class ChunkTree {
 public:
  static constexpr unsigned kTileHeight = kFusedLevels;

  ChunkTree(Accumulators& accumulators, std::uint64_t inputs)
      : accumulators_(accumulators),
        kernel_(accumulators.kernel()),
        most_nodes_(std::min<std::uint64_t>(kernel_.chunk(), inputs) >> kTileHeight),
        nodes_(accumulators.allocate(most_nodes_ + 1)),
        lower_(accumulators, std::min<std::uint64_t>(kernel_.tile, inputs), kTileHeight),
        upper_(accumulators, most_nodes_, kernel_.chunk_height - kTileHeight) {}

  /// Takes in the `count` items of the tile that starts `at` items into the chunk that starts at `first`.
  void add_tile(std::uint64_t first, std::size_t at, std::size_t count) {
    const Columns nodes = nodes_ + (at >> kTileHeight);
    lower_.rise(accumulators_.load(first + at, count), count, &nodes);
  }

  /// Call after the chunk's last tile. Writes `total` if the chunk is whole.
  void close(std::size_t count, Columns total) { upper_.rise(nodes_, count >> kTileHeight, &total); }

  /// After `close`: appends a chunk of `count` items that is not whole.
  void push_remainder(Carry& carry, std::size_t count) const {
    upper_.push_remainder(carry, kTileHeight);
    if (count % kernel_.tile != 0) lower_.push_remainder(carry, 0);
  }

  /// After `close`: works out a prefix for every 2^kTileHeight items from `bounds`, the prefixes before and, if it is
  /// whole, after the chunk. The tree can then take in another chunk.
  void descend(Columns bounds, bool has_first, Columns coarse) { upper_.descend(bounds, has_first, coarse); }

  /// Loads a tile again and writes its `count + 1` prefixes, given its part of what `descend` made.
  void scan_tile(std::uint64_t first, std::size_t count, Columns coarse, bool has_first, Columns out) {
    lower_.rise(accumulators_.load(first, count), count, nullptr);
    lower_.descend(coarse, has_first, out);
  }

  [[nodiscard]] std::size_t most_nodes() const { return most_nodes_; }

 private:
  Accumulators& accumulators_;
  const Kernel& kernel_;
  std::size_t most_nodes_;
  Columns nodes_;
  Pyramid lower_;
  Pyramid upper_;
};

}  // namespace upsweep::cpu
