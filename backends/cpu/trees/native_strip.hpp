#pragma once

#include "cpu/trees/tree.hpp"

namespace upsweep::cpu {

/// The tree down a strip of columns, as kernels/columns.h walks it.
class NativeStripTree final : public Tree {
 public:
  NativeStripTree(Accumulators& accumulators, const Plan& plan);

  void append(TotalStack& stack, const Piece& piece) override;
  void finish_and_take(const Piece& current, const Piece& next) override;
  void close(const Piece& piece, Columns total) override;
  void descend(const Piece& piece, Columns bounds, bool has_first) override;

 private:
  [[nodiscard]] NativeStrip strip_of(const Piece& piece) const;
  void take(const Piece& piece) const;
  /// After `take`: the total of the block that a digit of its rows stands for.
  [[nodiscard]] Columns block(unsigned height) const { return room_ + 2 * height * pitch_; }

  Accumulators& accumulators_;
  const Context& context_;
  const Plan& plan_;
  std::size_t pitch_;
  Columns room_;
  Columns bounds_;
  bool has_first_ = false;
};

}  // namespace upsweep::cpu
