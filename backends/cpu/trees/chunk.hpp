#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/trees/levels.hpp"
#include "cpu/trees/tree.hpp"

namespace upsweep::cpu {

/// The tree over one chunk of a long line. Its lowest levels are worked out tile by tile, in the first-level cache, and
/// the rest once for the whole chunk, so that the short top levels are seldom visited.
class ChunkTree final : public Tree {
 public:
  ChunkTree(Accumulators& accumulators, const Plan& plan);

  void append(TotalStack& stack, const Piece& piece) override;
  void finish_and_take(const Piece& current, const Piece& next) override;
  void close(const Piece& piece, Columns total) override;
  void descend(const Piece& piece, Columns bounds, bool has_first) override;

 private:
  /// Takes in the tile that starts `at` items into the piece. Meanwhile prefetches the tile at `ahead`.
  void take_tile(const Piece& piece, std::size_t at, std::uint64_t ahead);
  /// Stores the tile's results.
  void finish_tile(const Piece& piece, std::size_t at, std::uint64_t ahead);
  /// Loads the tile's items, unless they are kept.
  Columns tile_items(const Piece& piece, std::size_t at, std::size_t count);
  /// Does `finish_and_take` in one fused step. Returns false, having done nothing, if it cannot.
  bool overlap(const Piece& current, const Piece& next);

  /// Whether the result there is the seed, which the neutral value must not stand in for.
  [[nodiscard]] bool shows_seed(std::uint64_t position) const {
    return position == 0 && ir::is_exclusive(kernel_.kind);
  }

  [[nodiscard]] bool is_streaming() const { return accumulators_.context().streaming != nullptr; }
  [[nodiscard]] bool is_fused(std::size_t count) const {
    return count == kernel_.tile && kernel_.fused.granule != 0 && count >= kernel_.fused.granule;
  }

  /// Where a fused step can write the results from `first` on. Null if it cannot.
  [[nodiscard]] std::byte* direct_output(std::uint64_t first) const;

  Accumulators& accumulators_;
  const Kernel& kernel_;
  const Plan& plan_;
  std::size_t most_nodes_;
  bool keeps_items_;
  Columns kept_;  // the items of the chunk, where that is quicker than to load them twice
  Columns nodes_;
  Columns coarse_;  // a prefix for every node
  Columns prefixes_;
  Levels lower_;
  Levels upper_;
  bool has_first_ = false;
};

}  // namespace upsweep::cpu
