#pragma once

#include "cpu/tree.hpp"

namespace upsweep::cpu {

/// The tree down a strip of wide columns. One row of the strip fills many vectors, so it is taken a row at a time.
class StripTree final : public Tree {
 public:
  StripTree(Accumulators& accumulators, const Plan& plan);

  void append(Carry& carry, const Piece& piece) override;
  void finish_and_take(const Piece& current, const Piece& next) override;
  void close(const Piece& piece, Columns total) override;
  void descend(const Piece& piece, Columns bounds, bool has_first) override;

 private:
  [[nodiscard]] std::uint64_t index_of(const Piece& piece, std::uint64_t row) const {
    return piece.index + row * plan_.launch.lines.stride;
  }

  void prefetch_after(const Piece& piece, std::uint64_t row) const;
  void take_row(Carry& carry, const Piece& piece, std::uint64_t row);
  /// Given the prefix before a row, stores the row's results and returns the prefix after it.
  Columns finish_row(const Piece& piece, std::uint64_t row, Columns before);

  Accumulators& accumulators_;
  const Plan& plan_;
  Carry taken_;
  Carry finished_;
  Columns prefixes_;  // by the height of the block that they end with
  Columns bounds_;
  bool has_first_ = false;
};

}  // namespace upsweep::cpu
