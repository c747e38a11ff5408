#pragma once

#include "cpu/trees/accumulators.hpp"
#include "cpu/trees/plan.hpp"
#include "cpu/trees/total_stack.hpp"

namespace upsweep::cpu {

/// One thread's means to work out the tree within a chunk. How chunks join up is left to the reduce and the scan.
/// Totals and prefixes have one accumulator for each line of the piece.
class Tree {
 public:
  Tree() = default;
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  /// For a reduce: stores the results of the bundle that the piece starts, if the tree has a shorter way to them.
  virtual bool reduce_alone(const Piece& /*piece*/) { return false; }

  /// For a reduce: appends the piece to `stack`. If that ends the lines, fold the stack before the tree's next use.
  virtual void append(TotalStack& stack, const Piece& piece) = 0;

  /// Stores the results of `current` and takes in the items of `next`, by turns, so that reading and writing overlap.
  /// Either may be empty.
  virtual void finish_and_take(const Piece& current, const Piece& next) = 0;

  /// After a piece is taken in: writes `total`, if it is whole.
  virtual void close(const Piece& piece, Columns total) = 0;

  /// After `close`: prepares to finish the piece. `bounds` holds the prefixes before and, if it is whole, after it, and
  /// stays valid until then. Without `has_first`, the first of them stands for nothing.
  virtual void descend(const Piece& piece, Columns bounds, bool has_first) = 0;

 protected:
  ~Tree() = default;
};

}  // namespace upsweep::cpu
