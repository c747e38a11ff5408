#include "cpu/strip.hpp"

#include <algorithm>
#include <bit>

namespace upsweep::cpu {
namespace {

std::uint64_t most_rows(const Accumulators& accumulators, const Plan& plan) {
  return accumulators.kernel().kind == ir::Kind::reduce ? 0 : std::min(plan.chunk(), plan.launch.inputs);
}

}  // namespace

StripTree::StripTree(Accumulators& accumulators, const Plan& plan)
    : accumulators_(accumulators),
      plan_(plan),
      taken_(accumulators, most_rows(accumulators, plan), plan.width),
      finished_(accumulators, most_rows(accumulators, plan), plan.width),
      prefixes_(accumulators.allocate(plan.width * std::bit_width(most_rows(accumulators, plan)))) {}

void StripTree::append(Carry& carry, const Piece& piece) {
  for (std::uint64_t row = 0; row < piece.inputs; ++row) take_row(carry, piece, row);
}

void StripTree::finish_and_take(const Piece& current, const Piece& next) {
  // Nothing depends on the total of a piece that is not whole.
  const std::uint64_t to_take = plan_.is_whole(next) ? next.inputs : 0;
  taken_.clear(next.width);
  finished_.clear(current.width);
  Columns prefix = current.position == 0 ? accumulators_.seed() : bounds_;
  for (std::uint64_t row = 0; row < std::max(to_take, current.outputs); ++row) {
    if (row < to_take) take_row(taken_, next, row);
    if (row < current.outputs) prefix = finish_row(current, row, prefix);
  }
}

void StripTree::close(const Piece& piece, Columns total) {
  if (plan_.is_whole(piece)) accumulators_.copy(taken_.block(plan_.chunk_height), total, piece.width);
}

void StripTree::descend(const Piece& /*piece*/, Columns bounds, bool has_first) {
  bounds_ = bounds;
  has_first_ = has_first;
}

void StripTree::prefetch_after(const Piece& piece, std::uint64_t row) const {
  accumulators_.prefetch(index_of(piece, row + 2), piece.width);
}

void StripTree::take_row(Carry& carry, const Piece& piece, std::uint64_t row) {
  prefetch_after(piece, row);
  carry.push(0, accumulators_.load(index_of(piece, row), piece.width));
}

Columns StripTree::finish_row(const Piece& piece, std::uint64_t row, Columns before) {
  const bool is_inclusive = accumulators_.kernel().kind == ir::Kind::inclusive_scan;
  Columns after = bounds_ + piece.width;
  if (row < piece.inputs && row + 1 != plan_.chunk()) {
    if (!plan_.is_whole(piece)) prefetch_after(piece, row);
    after = prefixes_ + plan_.width * static_cast<std::size_t>(std::countr_zero(row + 1));
    finished_.push(0, accumulators_.load(index_of(piece, row), piece.width));
    finished_.extend(bounds_, has_first_ ? 0 : piece.width, after);
  }
  accumulators_.store(index_of(piece, row), piece.width, is_inclusive ? after : before);
  return after;
}

}  // namespace upsweep::cpu
