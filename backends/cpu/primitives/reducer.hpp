#pragma once

#include <atomic>
#include <cstdint>

#include "cpu/trees/tree.hpp"

namespace upsweep::cpu {

/// How threads share a bundle. It leaves a block for each whole span. The span after those may be short or empty, and
/// leaves one for each binary digit of its length.
struct Spans {
  /// For lines of `length`, which are among all the `items` that the threads share. Those that are dealt their spans
  /// need few.
  Spans(const Plan& plan, std::uint64_t items, std::uint64_t length, unsigned dealt_among = 0);

  [[nodiscard]] std::uint64_t count() const { return whole + 1; }

  unsigned height;
  std::uint64_t whole;
  std::uint64_t rest;
  std::uint64_t blocks;
};

/// One thread's means to reduce bundles of lines, and store their results.
class Reducer {
 public:
  Reducer(Accumulators& accumulators, const Plan& plan, Tree& tree);

  void reduce(const Piece& bundle);
  /// Totals one span. Whichever thread has `finished` the last of them folds the `blocks`, and stores the results.
  void reduce_span(const Piece& bundle, const Spans& spans, std::uint64_t span, Columns blocks,
                   std::atomic<std::uint64_t>& finished);

 private:
  /// Leaves the positions from `first` to `end` on the stack.
  void total(const Piece& bundle, std::uint64_t first, std::uint64_t end);
  void store(const Piece& bundle);

  Accumulators& accumulators_;
  const Plan& plan_;
  Tree& tree_;
  TotalStack stack_;
};

}  // namespace upsweep::cpu
