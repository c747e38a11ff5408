#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/trees/tree.hpp"

namespace upsweep::cpu {

/// Stands in for the tree of a reduce that may take its items in any order. A bundle is one line, or short rows that
/// fit in a tile together.
class FlatTree final : public Tree {
 public:
  FlatTree(Accumulators& accumulators, const Plan& plan);

  /// The most items that it loads at once.
  static std::size_t tile_of(const Kernel& kernel);

  bool reduce_alone(const Piece& piece) override;
  void append(TotalStack& stack, const Piece& piece) override;

  // Only a scan calls these.
  void finish_and_take(const Piece& /*current*/, const Piece& /*next*/) override {}
  void close(const Piece& /*piece*/, Columns /*total*/) override {}
  void descend(const Piece& /*piece*/, Columns /*bounds*/, bool /*has_first*/) override {}

 private:
  /// Leave in `totals_` that of one run of items, or those of rows that share a tile.
  void total(std::uint64_t first, std::uint64_t count);
  void total_rows(const Piece& piece);
  /// These two take from the tile that was loaded last: the items at `winners_`, and the `count` items of one line.
  void keep_winners(std::uint64_t first, std::size_t lines) const;
  void fold(std::size_t line, std::size_t count, bool has_earlier) const;
  /// An argument or constant, widened.
  [[nodiscard]] std::uint64_t number(const ir::Node& node) const;

  Accumulators& accumulators_;
  const Kernel& kernel_;
  const AnyOrder& way_;
  std::size_t tile_;
  std::size_t lead_;
  Frame load_;
  Columns totals_;
  Columns seeded_;
  std::uint32_t* winners_;
};

}  // namespace upsweep::cpu
