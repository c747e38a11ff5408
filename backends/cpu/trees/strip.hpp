#pragma once

#include "cpu/trees/tree.hpp"

namespace upsweep::cpu {

/// The tree down a strip of wide columns. One row of the strip fills many vectors, so it is taken a row at a time,
/// or a slab of rows where fused steps can work on the streams where they lie.
class StripTree final : public Tree {
 public:
  StripTree(Accumulators& accumulators, const Plan& plan);

  void append(TotalStack& stack, const Piece& piece) override;
  void finish_and_take(const Piece& current, const Piece& next) override;
  void close(const Piece& piece, Columns total) override;
  void descend(const Piece& piece, Columns bounds, bool has_first) override;

 private:
  static constexpr std::size_t kSlabRows = 1 << StripSteps::kScanHeight;

  [[nodiscard]] std::uint64_t index_of(const Piece& piece, std::uint64_t row) const {
    return piece.index + row * plan_.launch.lines.stride;
  }

  [[nodiscard]] bool has_slab(const Piece& piece, std::uint64_t row) const {
    return kernel_.plain_input && kernel_.plain_output && row + kSlabRows <= piece.inputs;
  }

  [[nodiscard]] Slab slab(const Piece& piece, std::uint64_t row, Columns total) const;
  Columns load(const Piece& piece, std::uint64_t row);

  /// These take a row or a slab, and return how many rows that was.
  std::size_t take(TotalStack& stack, const Piece& piece, std::uint64_t row);
  std::size_t finish(const Piece& piece, std::uint64_t row);
  std::size_t finish_slab(const Piece& piece, std::uint64_t row);
  /// The prefix at `end`, the length of `finished_`.
  Columns prefix_at(const Piece& piece, std::uint64_t end);

  Accumulators& accumulators_;
  const Kernel& kernel_;
  const Plan& plan_;
  TotalStack taken_;
  TotalStack finished_;
  Columns prefixes_;     // by the height of the block that they end with
  Columns slab_totals_;  // two for each stack, used in turn
  Columns bounds_;
  Columns prefix_;  // of the rows that are finished
  bool has_first_ = false;
};

}  // namespace upsweep::cpu
