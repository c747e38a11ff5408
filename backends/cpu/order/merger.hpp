#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/order/batch.hpp"

namespace upsweep::cpu {

/// Merges runs within a batch. The interpreter is quick only on many pairs at once, so merges are cut along their merge
/// paths into pieces, which advance in lockstep. Whatever the order says, the pieces take each item once.
class Merger {
 public:
  /// For the batch's first `count` items.
  Merger(Batch& batch, std::size_t count);

  void sort(Batch::Bounds bounds);
  void merge(std::uint32_t middle);

 private:
  /// The positions from `first` to `end` of the merge of two runs.
  struct Piece {
    std::uint32_t a;
    std::uint32_t b;
    std::uint32_t b_end;
    std::uint32_t first;
    std::uint32_t end;
  };

  void add(std::uint32_t a, std::uint32_t b, std::uint32_t b_end);
  void finish();
  /// Finds where each piece ends in its first run, if that is in order.
  void search();
  void run();

  Batch& batch_;
  std::uint32_t count_;
  std::size_t most_lanes_;
  std::uint32_t longest_piece_;
  std::size_t lanes_in_use_ = 0;
  std::uint32_t last_a_end_ = 0;
  std::array<Piece, MergeLanes::kCount> pieces_;
  MergeLanes lanes_{};
};

}  // namespace upsweep::cpu
