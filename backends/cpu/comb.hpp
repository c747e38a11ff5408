#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/pyramid.hpp"
#include "cpu/tree.hpp"
#include "cpu/weave.hpp"

namespace upsweep::cpu {

/// The tree over short rows or narrow columns. Each line is cut into groups of kTeeth items, and each group gets a
/// lane. A tile is woven into a comb, whose tooth t holds item t of every lane, so the tree's lowest levels combine
/// whole teeth. A pyramid over the groups' totals does the rest.
///
/// Lanes are in order of position, and then of line. The short groups at the lines' ends thus come last, where the
/// teeth that they lack simply leave them out: the operator sees no padding.
class CombTree final : public Tree {
 public:
  CombTree(Accumulators& accumulators, const Plan& plan);

  void append(Carry& carry, const Piece& piece) override;
  void finish_and_take(const Piece& current, const Piece& next) override;
  void close(const Piece& piece, Columns total) override;
  void descend(const Piece& piece, Columns bounds, bool has_first) override;

 private:
  /// The part of a piece that one comb holds.
  struct Tile {
    std::size_t width;
    std::uint64_t index;
    std::size_t inputs;
    std::size_t outputs;
    std::size_t node;  // of the first lane, among the piece's
    Columns comb;
  };

  /// Prefixes take the place of the items, from two teeth before them, so none overwrites an item that is still needed.
  static constexpr std::size_t kFirstItem = 2;

  [[nodiscard]] Tile tile_of(const Piece& piece, std::size_t at) const;
  [[nodiscard]] Columns tooth(const Tile& tile, std::size_t number) const { return tile.comb + number * pitch_; }
  /// How many items of the array the tile spans, if it has `count` of each line.
  [[nodiscard]] std::size_t extent(const Tile& tile, std::size_t count) const;

  Columns load(const Tile& tile);
  void take(const Tile& tile);
  void finish(const Tile& tile, bool starts_lines);
  void find_prefixes(const Tile& tile, std::size_t unseeded);
  /// Calls `step` to move `count` items of each line between their order in the array and the teeth from `teeth` on.
  void move(WeaveStep step, const Tile& tile, std::size_t count, Columns items, Columns teeth);

  Accumulators& accumulators_;
  const Plan& plan_;
  const backend::Lines& lines_;
  bool is_reduce_;
  std::size_t groups_;  // of each line, in a tile
  std::size_t pitch_;   // from one tooth to the next
  std::size_t comb_size_;
  std::size_t most_groups_;  // that are whole, of each line, in a piece
  Columns combs_;            // a scan keeps one for each tile of the piece
  Columns staged_;           // a tile, in the array's order
  Columns totals_;
  Columns coarse_;
  Columns bounds_;
  Carry carry_;
  Pyramid upper_;
  std::uint32_t* starts_;  // for Weave, in a bundle of starts_width_ lines
  std::size_t starts_width_ = 0;
  bool has_first_ = false;
};

}  // namespace upsweep::cpu
