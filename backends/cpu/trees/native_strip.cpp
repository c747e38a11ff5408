#include "cpu/trees/native_strip.hpp"

#include <algorithm>
#include <bit>

namespace upsweep::cpu {

NativeStripTree::NativeStripTree(Accumulators& accumulators, const Plan& plan)
    : accumulators_(accumulators),
      context_(accumulators.context()),
      plan_(plan),
      pitch_(plan.width + 16),  // keeps the arrays out of each other's sets in the cache
      room_(accumulators.allocate(2 * pitch_ * std::bit_width(std::min(plan.chunk(), plan.launch.inputs)))) {}

NativeStrip NativeStripTree::strip_of(const Piece& piece) const {
  NativeStrip strip{piece.index, plan_.launch.lines.stride,   piece.width, piece.inputs,
                    pitch_,      accumulators_.pass(0, room_)};
  strip.is_cold = context_.is_cold;
  strip.stream = context_.streaming;
  return strip;
}

void NativeStripTree::take(const Piece& piece) const {
  const NativeStrip strip = strip_of(piece);
  context_.native.strip_totals(&context_.for_native, &strip);
}

void NativeStripTree::append(TotalStack& stack, const Piece& piece) {
  take(piece);
  for (std::uint64_t left = piece.inputs; left != 0; left -= std::bit_floor(left)) {
    const auto height = static_cast<unsigned>(std::bit_width(left) - 1);
    stack.push(height, block(height));
  }
}

void NativeStripTree::finish_and_take(const Piece& current, const Piece& next) {
  if (current.width != 0) {
    NativeStrip strip = strip_of(current);
    if (has_first_) strip.before = accumulators_.pass(1, bounds_);
    strip.shown = accumulators_.pass(2, current.position == 0 ? accumulators_.seed() : bounds_);
    if (plan_.is_whole(current)) strip.after = accumulators_.pass(3, bounds_ + current.width);
    // These rows have just been totalled, so memory would be idle.
    if (strip.is_cold && plan_.is_whole(next)) strip.lead = next.index - current.index;
    context_.native.strip_scan(&context_.for_native, &strip);
  }
  // Nothing depends on the total of a piece that is not whole.
  if (plan_.is_whole(next)) take(next);
}

void NativeStripTree::close(const Piece& piece, Columns total) {
  if (plan_.is_whole(piece)) accumulators_.copy(block(plan_.chunk_height), total, piece.width);
}

void NativeStripTree::descend(const Piece& /*piece*/, Columns bounds, bool has_first) {
  bounds_ = bounds;
  has_first_ = has_first;
}

}  // namespace upsweep::cpu
