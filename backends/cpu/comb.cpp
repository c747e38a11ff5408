#include "cpu/comb.hpp"

#include <algorithm>

namespace upsweep::cpu {
namespace {

std::size_t groups_for(std::uint64_t items) { return (items + kTeeth - 1) / kTeeth; }

/// An odd number of cache lines, for items of four bytes, so that the teeth spread over the cache's sets.
std::size_t pitch_for(std::size_t lanes) { return ((lanes + 15) / 16 | 1) * 16; }

}  // namespace

CombTree::CombTree(Accumulators& accumulators, const Plan& plan)
    : accumulators_(accumulators),
      plan_(plan),
      lines_(plan.launch.lines),
      is_reduce_(accumulators.kernel().kind == ir::Kind::reduce),
      groups_(std::max<std::size_t>(plan.tile / kTeeth / plan.width, 1)),
      pitch_(pitch_for(groups_ * plan.width)),
      comb_size_((kFirstItem + std::min<std::uint64_t>(kTeeth, lines_.length)) * pitch_),
      most_groups_(std::min(plan.chunk(), lines_.length) / kTeeth),
      combs_(accumulators.allocate(
          comb_size_ * (is_reduce_ ? 1 : (groups_for(std::min(plan.chunk(), lines_.length)) - 1) / groups_ + 1))),
      staged_(accumulators.allocate(plan.tile)),
      totals_(accumulators.allocate((most_groups_ + 1) * plan.width)),
      coarse_(accumulators.allocate((most_groups_ + 1) * plan.width)),
      carry_(accumulators, std::min<std::uint64_t>(kTeeth, lines_.length), pitch_),
      upper_(accumulators, most_groups_, plan.chunk_height - kFusedLevels, plan.width),
      starts_(accumulators.arena().take<std::uint32_t>(groups_ * plan.width / lines_.stride)) {}

void CombTree::append(Carry& carry, const Piece& piece) {
  Tile tile{};
  for (std::size_t at = 0; at < piece.inputs; at += groups_ * kTeeth) take(tile = tile_of(piece, at));
  close(piece, coarse_);
  if (plan_.is_whole(piece)) {
    carry.push(plan_.chunk_height, coarse_);
    return;
  }
  upper_.push_remainder(carry, kFusedLevels);
  for (std::size_t t = 0; t < tile.inputs % kTeeth; ++t)
    carry.push(0, tooth(tile, kFirstItem + t) + tile.inputs / kTeeth * tile.width, true);
}

void CombTree::finish_and_take(const Piece& current, const Piece& next) {
  for (std::size_t at = 0; at < std::max(current.outputs, next.inputs); at += groups_ * kTeeth) {
    if (at < current.outputs) finish(tile_of(current, at), current.position + at == 0);
    if (at < next.inputs) take(tile_of(next, at));
  }
}

void CombTree::close(const Piece& piece, Columns total) {
  upper_.rise(totals_, piece.inputs / kTeeth, &total, piece.width);
}

void CombTree::descend(const Piece& piece, Columns bounds, bool has_first) {
  has_first_ = has_first;
  bounds_ = piece.inputs < kTeeth ? bounds : coarse_;
  if (piece.inputs >= kTeeth) upper_.descend(bounds, has_first, coarse_);
}

CombTree::Tile CombTree::tile_of(const Piece& piece, std::size_t at) const {
  const auto share = [&](std::uint64_t count) {
    return std::min<std::uint64_t>(groups_ * kTeeth, count - std::min<std::uint64_t>(count, at));
  };
  return {piece.width,
          piece.index + at * lines_.stride,
          share(piece.inputs),
          share(piece.outputs),
          at / kTeeth * piece.width,
          combs_ + (is_reduce_ ? 0 : at / kTeeth / groups_ * comb_size_)};
}

std::size_t CombTree::extent(const Tile& tile, std::size_t count) const {
  return (tile.width - lines_.stride) * lines_.length + count * lines_.stride;
}

Columns CombTree::load(const Tile& tile) {
  const std::size_t count = extent(tile, tile.inputs);
  accumulators_.prefetch(tile.index + count, count);
  if (count == tile.inputs * tile.width) return accumulators_.load(tile.index, count);
  // The lines' last items must not be loaded.
  const std::size_t block = tile.inputs * lines_.stride;
  for (std::size_t at = 0; at < count; at += lines_.length * lines_.stride)
    accumulators_.copy(accumulators_.load(tile.index + at, block), staged_ + at, block);
  return staged_;
}

void CombTree::take(const Tile& tile) {
  move(accumulators_.kernel().weaving.weave, tile, tile.inputs, load(tile), tooth(tile, kFirstItem));
  const std::size_t lanes = tile.inputs / kTeeth * tile.width;
  if (lanes == 0) return;
  carry_.clear(lanes);
  for (std::size_t t = 0; t < kTeeth; ++t) carry_.push(0, tooth(tile, kFirstItem + t), true);
  accumulators_.copy(carry_.block(kFusedLevels), totals_ + tile.node, lanes);
}

void CombTree::finish(const Tile& tile, bool starts_lines) {
  find_prefixes(tile, starts_lines && !has_first_ ? tile.width : 0);
  const Columns before = bounds_ + tile.node;
  const bool is_inclusive = accumulators_.kernel().kind == ir::Kind::inclusive_scan;
  if (!is_inclusive) {
    accumulators_.copy(before, tooth(tile, 0), groups_for(tile.outputs) * tile.width);
    if (starts_lines) accumulators_.copy(accumulators_.seed(), tooth(tile, 0), tile.width);
  } else if (tile.inputs >= kTeeth) {
    accumulators_.copy(before + tile.width, tooth(tile, kTeeth), tile.inputs / kTeeth * tile.width);
  }
  move(accumulators_.kernel().weaving.unweave, tile, tile.outputs, staged_, tooth(tile, is_inclusive ? 1 : 0));
  accumulators_.store(tile.index, extent(tile, tile.outputs), staged_);
}

void CombTree::find_prefixes(const Tile& tile, std::size_t unseeded) {
  carry_.clear(groups_for(tile.inputs) * tile.width);
  for (std::size_t t = 0; t < std::min(tile.inputs, kTeeth - 1); ++t) {
    if (t == tile.inputs % kTeeth) carry_.narrow(tile.inputs / kTeeth * tile.width);
    carry_.push(0, tooth(tile, kFirstItem + t), true);
    carry_.extend(bounds_ + tile.node, unseeded, tooth(tile, t + 1));
  }
}

void CombTree::move(WeaveStep step, const Tile& tile, std::size_t count, Columns items, Columns teeth) {
  const std::size_t blocks = tile.width / lines_.stride;
  if (starts_width_ != tile.width) {
    starts_width_ = tile.width;
    for (std::size_t group = 0; group < groups_; ++group) {
      for (std::size_t block = 0; block < blocks; ++block)
        starts_[group * blocks + block] = static_cast<std::uint32_t>(block * lines_.length + group * kTeeth);
    }
  }
  const std::size_t whole = count / kTeeth * blocks;
  for (std::size_t f = 0; f < accumulators_.field_count(); ++f) {
    const std::size_t size = accumulators_.kernel().fields[f].item_bytes;
    const std::size_t unit = lines_.stride * size;
    std::byte* const flat = accumulators_.address(items, f);
    std::byte* const comb = accumulators_.address(teeth, f);
    // The short groups go first, as they may spill into their neighbours.
    if (count % kTeeth != 0)
      step({flat, comb + whole * unit, starts_ + whole, blocks, count % kTeeth, unit, pitch_ * size});
    if (whole != 0) step({flat, comb, starts_, whole, kTeeth, unit, pitch_ * size});
  }
}

}  // namespace upsweep::cpu
