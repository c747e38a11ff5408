#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/trees/levels.hpp"
#include "cpu/trees/tree.hpp"

namespace upsweep::cpu {

/// The tree over short rows or narrow columns, for an operator that has lane steps. Those may be given padding, as they
/// cannot fault. Lines that fit in a tile take one pass. Taller columns take one for the tiles' totals, and a Levels
/// over those gives each tile its start for a second.
class LaneTree final : public Tree {
 public:
  LaneTree(Accumulators& accumulators, const Plan& plan);

  bool reduce_alone(const Piece& piece) override;
  void append(TotalStack& stack, const Piece& piece) override;
  void finish_and_take(const Piece& current, const Piece& next) override;
  void close(const Piece& piece, Columns total) override;
  void descend(const Piece& piece, Columns bounds, bool has_first) override;

 private:
  [[nodiscard]] std::size_t rows() const { return std::size_t{1} << plan_.pass_height; }
  [[nodiscard]] bool is_tall() const { return lines_.length >= rows(); }
  [[nodiscard]] std::byte* address(Columns columns) const { return accumulators_.address(columns, 0); }

  /// A pass over `length` positions of the piece from `at` on, with their items loaded. Only the first time that they
  /// are loaded is it worth prefetching what follows.
  Pass load(const Piece& piece, std::size_t at, std::size_t length, bool is_first_time);
  void total(const Piece& piece, std::size_t at, std::size_t length, Columns out);
  void finish_tile(const Piece& piece, std::size_t at);
  /// Stores a tile's results, or leaves that to the next passes.
  void store(std::uint64_t first, std::size_t count, Columns results);
  /// Writes what the passes have left.
  void drain();

  Accumulators& accumulators_;
  const Kernel& kernel_;
  const Plan& plan_;
  const backend::Lines& lines_;
  std::size_t item_bytes_;
  std::size_t room_;  // for a tile and its padding
  Columns loaded_;
  Columns results_;  // two tiles, used in turn
  Columns start_;
  Columns neutral_;
  std::size_t most_tiles_;
  Columns totals_;
  Columns coarse_;
  Levels upper_;
  Traffic traffic_;
  std::size_t turn_ = 0;
};

}  // namespace upsweep::cpu
