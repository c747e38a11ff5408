#include "cpu/trees/chunk.hpp"

#include <algorithm>

namespace upsweep::cpu {
namespace {

constexpr unsigned kTileHeight = kFusedLevels;
/// A position past the end of any input.
constexpr std::uint64_t kNothingAhead = std::uint64_t{1} << 62;
constexpr std::size_t kTilesAhead = 2;
/// A reduce of less may find it all in a server's caches, where prefetching only slows it.
constexpr std::uint64_t kSharedCacheBytes = 96 << 20;

/// Whether a scan's `load` does more than point at its input, and runs apart from the tree.
bool is_worth_keeping(const Kernel& kernel) {
  return ir::stores_each_item(kernel.kind) && kernel.load.bytes_per_item != 0 && !kernel.compiles_groups;
}

}  // namespace

// It has room for the longest chunk, so that a call needs no more when it is next shared in another way.
ChunkTree::ChunkTree(Accumulators& accumulators, const Plan& plan)
    : accumulators_(accumulators),
      kernel_(accumulators.kernel()),
      plan_(plan),
      most_nodes_(std::min<std::uint64_t>(kernel_.chunk(), plan.launch.inputs) >> kTileHeight),
      keeps_items_(is_worth_keeping(kernel_)),
      kept_(accumulators.allocate(keeps_items_ ? std::min<std::uint64_t>(kernel_.chunk(), plan.launch.inputs) : 0)),
      nodes_(accumulators.allocate(most_nodes_ + 1)),
      coarse_(accumulators.allocate(most_nodes_ + 1)),
      prefixes_(accumulators.allocate(plan.tile + 1)),
      lower_(accumulators, plan.tile, kTileHeight),
      upper_(accumulators, most_nodes_, kernel_.chunk_height - kTileHeight) {
  upper_.lower_to(plan.chunk_height - kTileHeight);
}

void ChunkTree::append(TotalStack& stack, const Piece& piece) {
  const bool is_whole = plan_.is_whole(piece);
  if (is_whole && kernel_.plain_input && is_fused(kernel_.tile)) {
    const bool is_far = plan_.launch.lines.count * plan_.launch.inputs * kernel_.input_bytes > kSharedCacheBytes;
    kernel_.fused.chunk_totals(accumulators_.plain_item(*kernel_.plain_input, piece.index),
                               accumulators_.address(nodes_, 0), piece.inputs,
                               is_far ? prefetch_lead(accumulators_.context()) : 0);
  } else {
    for (std::size_t at = 0; at < piece.inputs; at += kernel_.tile)
      take_tile(piece, at, piece.index + at + kTilesAhead * kernel_.tile);
  }
  if (is_whole && kernel_.direct.total != nullptr) {
    kernel_.direct.total(kernel_, accumulators_.address(nodes_, 0), plan_.chunk() >> kTileHeight,
                         accumulators_.address(coarse_, 0));
  } else {
    close(piece, coarse_);
  }
  if (is_whole) {
    stack.push(plan_.chunk_height, coarse_);
    return;
  }
  upper_.push_remainder(stack, kTileHeight);
  if (piece.inputs % kernel_.tile != 0) lower_.push_remainder(stack, 0);
}

void ChunkTree::finish_and_take(const Piece& current, const Piece& next) {
  if (overlap(current, next)) return;
  for (std::size_t at = 0; at < std::max(next.inputs, current.outputs); at += kernel_.tile) {
    // The longer of the two steps does the prefetching.
    const std::uint64_t coming = at < next.inputs ? next.index + at + kTilesAhead * kernel_.tile : kNothingAhead;
    if (at < current.outputs) finish_tile(current, at, coming);
    if (at < next.inputs) take_tile(next, at, at < current.outputs ? kNothingAhead : coming);
  }
}

void ChunkTree::close(const Piece& piece, Columns total) { upper_.rise(nodes_, piece.inputs >> kTileHeight, &total); }

void ChunkTree::descend(const Piece& /*piece*/, Columns bounds, bool has_first) {
  has_first_ = has_first;
  upper_.descend(bounds, has_first, coarse_);
}

void ChunkTree::take_tile(const Piece& piece, std::size_t at, std::uint64_t ahead) {
  const std::size_t count = std::min<std::uint64_t>(kernel_.tile, piece.inputs - at);
  const Columns nodes = nodes_ + (at >> kTileHeight);
  if (const Context& context = accumulators_.context();
      context.native.group_totals != nullptr && count == kernel_.tile) {
    accumulators_.prefetch(ahead, count);
    context.native.group_totals(&context.for_native, piece.index + at, count, accumulators_.pass(0, nodes));
    return;
  }
  if (keeps_items_) accumulators_.load_into(piece.index + at, count, kept_ + at);
  const Columns items = tile_items(piece, at, count);
  if (is_fused(count)) {
    const std::byte* const address = accumulators_.address(items, 0);
    kernel_.fused.totals(address, accumulators_.address(nodes, 0), count,
                         accumulators_.look_ahead(ahead, count, address));
  } else {
    accumulators_.prefetch(ahead, kernel_.tile);
    lower_.rise(items, count, &nodes);
  }
}

Columns ChunkTree::tile_items(const Piece& piece, std::size_t at, std::size_t count) {
  return keeps_items_ ? kept_ + at : accumulators_.load(piece.index + at, count);
}

void ChunkTree::finish_tile(const Piece& piece, std::size_t at, std::uint64_t ahead) {
  const std::uint64_t first = piece.index + at;
  const std::size_t count = std::min<std::uint64_t>(kernel_.tile, piece.inputs - at);
  const Columns coarse = coarse_ + (at >> kTileHeight);
  if (is_fused(count)) {
    const bool has_seed = shows_seed(piece.position + at);
    std::byte* const out = has_seed ? nullptr : direct_output(first);
    const std::byte* const items = accumulators_.address(tile_items(piece, at, count), 0);
    const auto step = out != nullptr && is_streaming() ? kernel_.fused.streamed_results : kernel_.fused.results;
    step(items, accumulators_.address(coarse, 0), out != nullptr ? out : accumulators_.address(prefixes_, 0), count,
         accumulators_.look_ahead(ahead, count, items));
    if (has_seed) accumulators_.copy(accumulators_.seed(), prefixes_);
    if (out == nullptr) accumulators_.store(first, count, prefixes_);
    return;
  }

  const Context& context = accumulators_.context();
  if (context.native.group_scan != nullptr && count == kernel_.tile && piece.position + at != 0) {
    accumulators_.prefetch(ahead, count);
    context.native.group_scan(&context.for_native, first, count, accumulators_.pass(0, coarse));
    return;
  }

  accumulators_.prefetch(ahead, kernel_.tile / 2);
  lower_.rise(tile_items(piece, at, count), count, nullptr);
  lower_.descend(coarse, has_first_ || at != 0, prefixes_);
  accumulators_.prefetch(ahead + kernel_.tile / 2, kernel_.tile / 2);
  if (shows_seed(piece.position + at)) accumulators_.copy(accumulators_.seed(), prefixes_);
  accumulators_.store(first, std::min<std::uint64_t>(kernel_.tile, piece.outputs - at),
                      prefixes_ + (ir::is_inclusive(kernel_.kind) ? 1 : 0));
}

bool ChunkTree::overlap(const Piece& current, const Piece& next) {
  if (!plan_.is_whole(current) || !plan_.is_whole(next)) return false;
  std::byte* const out = direct_output(current.index);
  if (out == nullptr || !kernel_.plain_input) return false;
  const auto input = [&](const Piece& piece) { return accumulators_.plain_item(*kernel_.plain_input, piece.index); };
  const auto step = is_streaming() ? kernel_.fused.streamed_overlapped : kernel_.fused.overlapped;
  step(input(current), accumulators_.address(coarse_, 0), out, plan_.chunk(), input(next),
       accumulators_.address(nodes_, 0), prefetch_lead(accumulators_.context()));
  if (shows_seed(current.position)) accumulators_.store(current.index, 1, accumulators_.seed());
  return true;
}

std::byte* ChunkTree::direct_output(std::uint64_t first) const {
  if (!kernel_.plain_output || !is_fused(kernel_.tile)) return nullptr;
  std::byte* const out = accumulators_.plain_item(*kernel_.plain_output, first);
  return is_streaming() && reinterpret_cast<std::uintptr_t>(out) % 64 != 0 ? nullptr : out;
}

}  // namespace upsweep::cpu
