#include "cpu/trees/strip.hpp"

#include <algorithm>
#include <bit>

namespace upsweep::cpu {
namespace {

std::uint64_t most_rows(const Accumulators& accumulators, const Plan& plan) {
  return !ir::stores_each_item(accumulators.kernel().kind) ? 0 : std::min(plan.chunk(), plan.launch.inputs);
}

}  // namespace

StripTree::StripTree(Accumulators& accumulators, const Plan& plan)
    : accumulators_(accumulators),
      kernel_(accumulators.kernel()),
      plan_(plan),
      taken_(accumulators, most_rows(accumulators, plan), plan.width),
      finished_(accumulators, most_rows(accumulators, plan), plan.width),
      prefixes_(accumulators.allocate(plan.width * std::bit_width(most_rows(accumulators, plan)))),
      slab_totals_(accumulators.allocate(4 * plan.width)) {}

void StripTree::append(TotalStack& stack, const Piece& piece) {
  for (std::uint64_t row = 0; row < piece.inputs;) row += take(stack, piece, row);
}

void StripTree::finish_and_take(const Piece& current, const Piece& next) {
  // Nothing depends on the total of a piece that is not whole.
  const std::uint64_t to_take = plan_.is_whole(next) ? next.inputs : 0;
  taken_.clear(next.width);
  finished_.clear(current.width);
  prefix_ = bounds_;
  for (std::uint64_t taken = 0, finished = 0; taken < to_take || finished < current.outputs;) {
    if (taken < to_take) taken += take(taken_, next, taken);
    while (finished < current.outputs && (finished < taken || taken == to_take)) finished += finish(current, finished);
  }
}

void StripTree::close(const Piece& piece, Columns total) {
  if (plan_.is_whole(piece)) accumulators_.copy(taken_.block(plan_.chunk_height), total, piece.width);
}

void StripTree::descend(const Piece& /*piece*/, Columns bounds, bool has_first) {
  bounds_ = bounds;
  has_first_ = has_first;
}

Slab StripTree::slab(const Piece& piece, std::uint64_t row, Columns total) const {
  return {accumulators_.plain_item(kernel_.plain_input.value_or(0), index_of(piece, row)), plan_.launch.lines.stride,
          piece.width, accumulators_.address(total, 0)};
}

Columns StripTree::load(const Piece& piece, std::uint64_t row) {
  accumulators_.prefetch(index_of(piece, row + 2), piece.width);
  return accumulators_.load(index_of(piece, row), piece.width);
}

std::size_t StripTree::take(TotalStack& stack, const Piece& piece, std::uint64_t row) {
  constexpr std::size_t kRows = 1 << StripSteps::kTotalHeight;
  if (!kernel_.plain_input || row + kRows > piece.inputs) {
    stack.push(0, load(piece, row));
    return 1;
  }
  const Columns total = slab_totals_ + row / kRows % 2 * plan_.width;
  kernel_.fused.strips.total(slab(piece, row, total));
  stack.push(StripSteps::kTotalHeight, total, true);
  return kRows;
}

std::size_t StripTree::finish(const Piece& piece, std::uint64_t row) {
  if (has_slab(piece, row)) return finish_slab(piece, row);
  const Columns before = piece.position + row == 0 ? accumulators_.seed() : prefix_;
  if (row < piece.inputs) {
    finished_.push(0, load(piece, row));
    prefix_ = prefix_at(piece, row + 1);
  }
  accumulators_.store(index_of(piece, row), piece.width, ir::is_inclusive(kernel_.kind) ? prefix_ : before);
  return 1;
}

std::size_t StripTree::finish_slab(const Piece& piece, std::uint64_t row) {
  const std::size_t pitch = plan_.launch.lines.stride * kernel_.fields[0].item_bytes;
  std::byte* const out = accumulators_.plain_item(kernel_.plain_output.value_or(0), index_of(piece, row));
  const bool streams =
      accumulators_.context().streaming != nullptr && (reinterpret_cast<std::uintptr_t>(out) | pitch) % 64 == 0;
  const auto step = streams ? kernel_.fused.strips.streamed_scan : kernel_.fused.strips.scan;
  const Columns total = slab_totals_ + (2 + row / kSlabRows % 2) * plan_.width;
  const std::byte* const before = accumulators_.address(prefix_, 0);
  // The prefix after a slab is known only once its total is on the stack, so the next slab writes it.
  const bool is_inclusive = ir::is_inclusive(kernel_.kind);
  if (is_inclusive) {
    step(slab(piece, row, total), before, row == 0 ? nullptr : before, out);
  } else {
    const Columns shown = piece.position + row == 0 ? accumulators_.seed() : prefix_;
    step(slab(piece, row, total), before, accumulators_.address(shown, 0), out + pitch);
  }
  finished_.push(StripSteps::kScanHeight, total, true);
  prefix_ = prefix_at(piece, row + kSlabRows);
  if (is_inclusive && !has_slab(piece, row + kSlabRows))
    accumulators_.store(index_of(piece, row + kSlabRows - 1), piece.width, prefix_);
  return kSlabRows;
}

Columns StripTree::prefix_at(const Piece& piece, std::uint64_t end) {
  if (end == plan_.chunk()) return bounds_ + piece.width;
  const Columns prefix = prefixes_ + plan_.width * static_cast<std::size_t>(std::countr_zero(end));
  finished_.extend(bounds_, has_first_ ? 0 : piece.width, prefix);
  return prefix;
}

}  // namespace upsweep::cpu
