#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/trees/levels.hpp"
#include "cpu/trees/tree.hpp"
#include "cpu/vector/transpose.hpp"

namespace upsweep::cpu {

/// The tree over short rows or narrow columns. Each line is cut into groups of kGroupItems items, and each group gets a
/// lane. A tile is transposed so that its plane t holds item t of every lane, so the tree's lowest levels combine
/// whole planes. A Levels over the groups' totals does the rest.
///
/// Lanes are in order of position, and then of line. The short groups at the lines' ends thus come last, where the
/// planes that they lack simply leave them out: the operator sees no padding.
class TransposedTree final : public Tree {
 public:
  TransposedTree(Accumulators& accumulators, const Plan& plan);

  void append(TotalStack& stack, const Piece& piece) override;
  void finish_and_take(const Piece& current, const Piece& next) override;
  void close(const Piece& piece, Columns total) override;
  void descend(const Piece& piece, Columns bounds, bool has_first) override;

 private:
  /// The part of a piece that is transposed at once.
  struct Tile {
    std::size_t width;
    std::uint64_t index;
    std::size_t inputs;
    std::size_t outputs;
    std::size_t node;  // of the first lane, among the piece's
    Columns planar;
  };

  /// Prefixes take the place of the items, from two planes before them, so none overwrites an item that is still
  /// needed.
  static constexpr std::size_t kFirstItem = 2;

  [[nodiscard]] Tile tile_of(const Piece& piece, std::size_t at) const;
  [[nodiscard]] Columns plane(const Tile& tile, std::size_t number) const { return tile.planar + number * pitch_; }
  /// How many items of the array the tile spans, if it has `count` of each line.
  [[nodiscard]] std::size_t extent(const Tile& tile, std::size_t count) const;

  Columns load(const Tile& tile);
  void take(const Tile& tile);
  void finish(const Tile& tile, bool starts_lines);
  void find_prefixes(const Tile& tile, std::size_t unseeded);
  /// Calls `step` to move `count` items of each line between their order in the array and the planes from `planes` on.
  void move(TransposeStep step, const Tile& tile, std::size_t count, Columns items, Columns planes);

  Accumulators& accumulators_;
  const Plan& plan_;
  const backend::Lines& lines_;
  bool is_reduce_;
  std::size_t groups_;  // of each line, in a tile
  std::size_t pitch_;   // from one plane to the next
  std::size_t planar_size_;
  std::size_t most_groups_;  // that are whole, of each line, in a piece
  Columns planar_tiles_;     // a scan keeps one for each tile of the piece
  Columns staged_;           // a tile, in the array's order
  Columns totals_;
  Columns coarse_;
  Columns bounds_;
  TotalStack stack_;
  Levels upper_;
  std::uint32_t* starts_;  // for Transposition, in a bundle of starts_width_ lines
  std::size_t starts_width_ = 0;
  bool has_first_ = false;
};

}  // namespace upsweep::cpu
