// Threads take chunks in order. A thread totals a chunk and publishes that, then scans it while it is still in the
// cache, so memory is read once. It totals its next chunk between the tiles of that scan, so reading and writing
// overlap.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "cpu/primitives/chunk_status.hpp"
#include "cpu/trees/tree.hpp"

namespace upsweep::cpu {

/// What the threads share. Only totals are published, never prefixes, so no chain of waits runs through the array.
class PublishedTotals {
 public:
  PublishedTotals(const Kernel& kernel, const Plan& plan, Arena& arena, std::uint64_t chunks)
      : spacing_(chunks <= kFewChunks ? 64 / sizeof(ChunkStatus) : 1),
        pitch_(std::max(plan.width, spacing_)),
        totals_(Accumulators::allocate(kernel, arena, chunks * pitch_)),
        statuses_(arena.make<ChunkStatus>(chunks * spacing_)) {}

  [[nodiscard]] Columns total(std::uint64_t number) const { return totals_ + number * pitch_; }
  [[nodiscard]] ChunkStatus& status(std::uint64_t number) const { return statuses_[number * spacing_]; }

 private:
  /// These are all published at about the same time, and would queue for a cache line that they shared.
  static constexpr std::uint64_t kFewChunks = 64;

  std::size_t spacing_;
  std::size_t pitch_;
  Columns totals_;
  ChunkStatus* statuses_;
};

/// Chunks are numbered bundle by bundle.
struct NumberedChunk {
  Piece piece;
  std::uint64_t number = 0;
};

/// One thread's means to scan bundles of lines.
class Scanner {
 public:
  Scanner(Accumulators& accumulators, const Plan& plan, Tree& tree);

  /// Scans the chunks that `draw()` gives, until it gives an empty one. Without `published`, they must be all the
  /// chunks of their bundles.
  template <class Draw>
  void run(const PublishedTotals* published, bool has_company, const Draw& draw) {
    published_ = published;
    stack_first_ = UINT64_MAX;
    for (current_ = {};;) {
      // Waiting comes before drawing, so a thread never holds an unpublished chunk while it waits.
      if (current_.piece.width != 0) descend();
      const Clock::time_point start = has_company ? Clock::now() : Clock::time_point();
      const NumberedChunk next = draw();
      tree_.finish_and_take(current_.piece, next.piece);
      if (next.piece.width == 0) return;
      tree_.close(next.piece, total_of(next.number));
      if (published != nullptr) published->status(next.number).publish();
      // The chunks that it will wait for were taken before this one, or at about the same time.
      if (has_company) deadline_ = deadline_for_others(start);
      current_ = next;
    }
  }

 private:
  [[nodiscard]] Columns total_of(std::uint64_t number) const {
    return published_ != nullptr ? published_->total(number) : own_total_;
  }

  /// For the current chunk, or an earlier one of its bundle.
  void take_again(std::uint64_t number);
  /// Returns false, having put the total in `own_total_`, if the chunk's owner is too long about it.
  bool awaits_total(std::uint64_t number);
  Columns prefix_before(std::uint64_t number);
  void descend();

  Accumulators& accumulators_;
  const Plan& plan_;
  Tree& tree_;
  const PublishedTotals* published_ = nullptr;
  NumberedChunk current_;
  Clock::time_point deadline_;
  TotalStack stack_;  // its items are the chunks from stack_first_ on
  Columns start_;
  Columns bounds_;
  Columns own_total_;
  std::uint64_t stack_first_ = UINT64_MAX;
};

}  // namespace upsweep::cpu
