#include "cpu/order/merger.hpp"

#include <algorithm>
#include <numeric>

namespace upsweep::cpu {
namespace {

/// The search for the end of a shorter piece would cost more than its lane saves.
constexpr std::size_t kShortestPiece = 8;

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): a lane is set as it comes into use
Merger::Merger(Batch& batch, std::size_t count)
    : batch_(batch),
      count_(static_cast<std::uint32_t>(count)),
      most_lanes_(std::min(MergeLanes::kCount, batch.port_.tile())),
      longest_piece_(static_cast<std::uint32_t>(std::max((count + most_lanes_ - 1) / most_lanes_, kShortestPiece))) {}

void Merger::sort(Batch::Bounds bounds) {
  std::uint32_t longest = 0;
  for (std::size_t b = 1; b < bounds.size(); ++b) longest = std::max(longest, bounds[b] - bounds[b - 1]);
  for (std::uint32_t run = 1; run < longest; run *= 2) {
    std::iota(batch_.picks_, batch_.picks_ + count_, 0U);
    for (std::size_t b = 1; b < bounds.size(); ++b) {
      for (std::uint32_t a = bounds[b - 1]; a + run < bounds[b]; a += 2 * run)
        add(a, a + run, std::min(a + 2 * run, bounds[b]));
    }
    finish();
  }
}

void Merger::merge(std::uint32_t middle) {
  add(0, middle, count_);
  finish();
}

void Merger::add(std::uint32_t a, std::uint32_t b, std::uint32_t b_end) {
  for (std::uint32_t first = a; first < b_end; first += longest_piece_) {
    pieces_[lanes_in_use_++] = {a, b, b_end, first, std::min(first + longest_piece_, b_end)};
    if (lanes_in_use_ == most_lanes_) run();
  }
}

void Merger::finish() {
  run();
  batch_.keep_picked(count_);
}

// Meanwhile a lane's `a_end` is the least that it may be, and its `out` the greatest.
void Merger::search() {
  std::uint32_t widest = 0;
  for (std::size_t l = 0; l < lanes_in_use_; ++l) {
    const Piece& piece = pieces_[l];
    lanes_.a_end[l] = piece.end - std::min(piece.end - piece.a, piece.b_end - piece.b);
    lanes_.out[l] = std::min(piece.end, piece.b);
    lanes_.b_end[l] = piece.b + piece.end - 1;
    widest = std::max(widest, lanes_.out[l] - lanes_.a_end[l]);
  }
  for (; widest != 0; widest /= 2) {
    for (std::size_t l = 0; l < lanes_in_use_; ++l) {
      lanes_.a[l] = (lanes_.a_end[l] + lanes_.out[l]) / 2;
      lanes_.b[l] = lanes_.b_end[l] - lanes_.a[l];
    }
    const std::uint8_t* const is_b_first = batch_.precedes(lanes_.b, lanes_.a, lanes_in_use_);
    for (std::size_t l = 0; l < lanes_in_use_; ++l) {
      const std::uint32_t middle = lanes_.a[l];
      const std::uint32_t low = lanes_.a_end[l];
      const std::uint32_t high = lanes_.out[l];
      lanes_.a_end[l] = is_b_first[l] != 0 ? low : std::min(middle + 1, high);
      lanes_.out[l] = is_b_first[l] != 0 ? middle : high;
    }
  }
}

void Merger::run() {
  search();
  std::uint32_t steps = 0;
  for (std::size_t l = 0; l < lanes_in_use_; ++l) {
    const Piece& piece = pieces_[l];
    const std::uint32_t a = piece.first == piece.a ? piece.a : last_a_end_;
    // Without a true order, the searches need not agree.
    last_a_end_ = std::clamp(lanes_.a_end[l], a, a + (piece.end - piece.first));
    lanes_.a[l] = a;
    lanes_.a_end[l] = last_a_end_;
    lanes_.b[l] = piece.b + piece.first - a;
    lanes_.b_end[l] = piece.b + piece.end - last_a_end_;
    lanes_.b_at_hand[l] = std::min(lanes_.b[l], lanes_.b_end[l] - 1);
    lanes_.out[l] = piece.first;
    steps = std::max(steps, piece.end - piece.first);
  }
  for (; steps != 0; --steps) {
    const std::uint8_t* const is_b_first = batch_.precedes(lanes_.b_at_hand, lanes_.a, lanes_in_use_);
    batch_.ordering_.merge(lanes_, lanes_in_use_, is_b_first, batch_.picks_, count_);
  }
  lanes_in_use_ = 0;
}

}  // namespace upsweep::cpu
