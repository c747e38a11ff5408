#include "cpu/trees/transposed.hpp"

#include <algorithm>

namespace upsweep::cpu {
namespace {

std::size_t groups_for(std::uint64_t items) { return (items + kGroupItems - 1) / kGroupItems; }

}  // namespace

TransposedTree::TransposedTree(Accumulators& accumulators, const Plan& plan)
    : accumulators_(accumulators),
      plan_(plan),
      lines_(plan.launch.lines),
      is_reduce_(!ir::stores_each_item(accumulators.kernel().kind)),
      groups_(std::max<std::size_t>(plan.tile / kGroupItems / plan.width, 1)),
      pitch_(plane_pitch(groups_ * plan.width)),
      planar_size_((kFirstItem + std::min<std::uint64_t>(kGroupItems, lines_.length)) * pitch_),
      most_groups_(std::min(plan.chunk(), lines_.length) / kGroupItems),
      planar_tiles_(accumulators.allocate(
          planar_size_ * (is_reduce_ ? 1 : (groups_for(std::min(plan.chunk(), lines_.length)) - 1) / groups_ + 1))),
      staged_(accumulators.allocate(plan.tile)),
      totals_(accumulators.allocate((most_groups_ + 1) * plan.width)),
      coarse_(accumulators.allocate((most_groups_ + 1) * plan.width)),
      stack_(accumulators, std::min<std::uint64_t>(kGroupItems, lines_.length), pitch_),
      upper_(accumulators, most_groups_, plan.chunk_height - kFusedLevels, plan.width),
      starts_(accumulators.arena().take<std::uint32_t>(groups_ * plan.width / lines_.stride)) {}

void TransposedTree::append(TotalStack& stack, const Piece& piece) {
  Tile tile{};
  for (std::size_t at = 0; at < piece.inputs; at += groups_ * kGroupItems) take(tile = tile_of(piece, at));
  close(piece, coarse_);
  if (plan_.is_whole(piece)) {
    stack.push(plan_.chunk_height, coarse_);
    return;
  }
  upper_.push_remainder(stack, kFusedLevels);
  for (std::size_t t = 0; t < tile.inputs % kGroupItems; ++t)
    stack.push(0, plane(tile, kFirstItem + t) + tile.inputs / kGroupItems * tile.width, true);
}

void TransposedTree::finish_and_take(const Piece& current, const Piece& next) {
  for (std::size_t at = 0; at < std::max(current.outputs, next.inputs); at += groups_ * kGroupItems) {
    if (at < current.outputs) finish(tile_of(current, at), current.position + at == 0);
    if (at < next.inputs) take(tile_of(next, at));
  }
}

void TransposedTree::close(const Piece& piece, Columns total) {
  upper_.rise(totals_, piece.inputs / kGroupItems, &total, piece.width);
}

void TransposedTree::descend(const Piece& piece, Columns bounds, bool has_first) {
  has_first_ = has_first;
  bounds_ = piece.inputs < kGroupItems ? bounds : coarse_;
  if (piece.inputs >= kGroupItems) upper_.descend(bounds, has_first, coarse_);
}

TransposedTree::Tile TransposedTree::tile_of(const Piece& piece, std::size_t at) const {
  const auto share = [&](std::uint64_t count) {
    return std::min<std::uint64_t>(groups_ * kGroupItems, count - std::min<std::uint64_t>(count, at));
  };
  return {piece.width,
          piece.index + at * lines_.stride,
          share(piece.inputs),
          share(piece.outputs),
          at / kGroupItems * piece.width,
          planar_tiles_ + (is_reduce_ ? 0 : at / kGroupItems / groups_ * planar_size_)};
}

std::size_t TransposedTree::extent(const Tile& tile, std::size_t count) const {
  return (tile.width - lines_.stride) * lines_.length + count * lines_.stride;
}

Columns TransposedTree::load(const Tile& tile) {
  const std::size_t count = extent(tile, tile.inputs);
  accumulators_.prefetch(tile.index + count, count);
  if (count == tile.inputs * tile.width) return accumulators_.load(tile.index, count);
  // The lines' last items must not be loaded.
  const std::size_t block = tile.inputs * lines_.stride;
  for (std::size_t at = 0; at < count; at += lines_.length * lines_.stride)
    accumulators_.copy(accumulators_.load(tile.index + at, block), staged_ + at, block);
  return staged_;
}

void TransposedTree::take(const Tile& tile) {
  move(accumulators_.kernel().transposes.to_planes, tile, tile.inputs, load(tile), plane(tile, kFirstItem));
  const std::size_t lanes = tile.inputs / kGroupItems * tile.width;
  if (lanes == 0) return;
  stack_.clear(lanes);
  for (std::size_t t = 0; t < kGroupItems; ++t) stack_.push(0, plane(tile, kFirstItem + t), true);
  accumulators_.copy(stack_.block(kFusedLevels), totals_ + tile.node, lanes);
}

void TransposedTree::finish(const Tile& tile, bool starts_lines) {
  find_prefixes(tile, starts_lines && !has_first_ ? tile.width : 0);
  const Columns before = bounds_ + tile.node;
  const bool is_inclusive = ir::is_inclusive(accumulators_.kernel().kind);
  if (!is_inclusive) {
    accumulators_.copy(before, plane(tile, 0), groups_for(tile.outputs) * tile.width);
    if (starts_lines) accumulators_.copy(accumulators_.seed(), plane(tile, 0), tile.width);
  } else if (tile.inputs >= kGroupItems) {
    accumulators_.copy(before + tile.width, plane(tile, kGroupItems), tile.inputs / kGroupItems * tile.width);
  }
  move(accumulators_.kernel().transposes.from_planes, tile, tile.outputs, staged_, plane(tile, is_inclusive ? 1 : 0));
  accumulators_.store(tile.index, extent(tile, tile.outputs), staged_);
}

void TransposedTree::find_prefixes(const Tile& tile, std::size_t unseeded) {
  stack_.clear(groups_for(tile.inputs) * tile.width);
  for (std::size_t t = 0; t < std::min(tile.inputs, kGroupItems - 1); ++t) {
    if (t == tile.inputs % kGroupItems) stack_.narrow(tile.inputs / kGroupItems * tile.width);
    stack_.push(0, plane(tile, kFirstItem + t), true);
    stack_.extend(bounds_ + tile.node, unseeded, plane(tile, t + 1));
  }
}

void TransposedTree::move(TransposeStep step, const Tile& tile, std::size_t count, Columns items, Columns planes) {
  const std::size_t blocks = tile.width / lines_.stride;
  if (starts_width_ != tile.width) {
    starts_width_ = tile.width;
    for (std::size_t group = 0; group < groups_; ++group) {
      for (std::size_t block = 0; block < blocks; ++block)
        starts_[group * blocks + block] = static_cast<std::uint32_t>(block * lines_.length + group * kGroupItems);
    }
  }
  const std::size_t whole = count / kGroupItems * blocks;
  for (std::size_t f = 0; f < accumulators_.field_count(); ++f) {
    const std::size_t size = accumulators_.kernel().fields[f].item_bytes;
    const std::size_t unit = lines_.stride * size;
    std::byte* const flat = accumulators_.address(items, f);
    std::byte* const planar = accumulators_.address(planes, f);
    // The short groups go first, as they may spill into their neighbours.
    if (count % kGroupItems != 0)
      step({flat, planar + whole * unit, starts_ + whole, blocks, count % kGroupItems, unit, pitch_ * size});
    if (whole != 0) step({flat, planar, starts_, whole, kGroupItems, unit, pitch_ * size});
  }
}

}  // namespace upsweep::cpu
