#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cpu/accumulators.hpp"
#include "cpu/pyramid.hpp"

namespace upsweep::cpu {

/// The tree over one chunk of the input. Its lowest levels are worked out tile by tile, in the first-level cache, and
/// the rest once for the whole chunk, so that the short top levels are seldom visited.
class ChunkTree {
 public:
  static constexpr unsigned kTileHeight = kFusedLevels;
  /// A position past the end of any input.
  static constexpr std::uint64_t kNothingAhead = std::uint64_t{1} << 62;

  ChunkTree(Accumulators& accumulators, std::uint64_t inputs)
      : accumulators_(accumulators),
        kernel_(accumulators.kernel()),
        most_nodes_(std::min<std::uint64_t>(kernel_.chunk(), inputs) >> kTileHeight),
        nodes_(accumulators.allocate(most_nodes_ + 1)),
        lower_(accumulators, std::min<std::uint64_t>(kernel_.tile, inputs), kTileHeight),
        upper_(accumulators, most_nodes_, kernel_.chunk_height - kTileHeight) {}

  /// Takes in the `count` items of the tile that starts `at` items into the chunk that starts at `first`. Meanwhile
  /// prefetches the tile at `ahead`, unless that is kNothingAhead.
  void add_tile(std::uint64_t first, std::size_t at, std::size_t count, std::uint64_t ahead) {
    const Columns nodes = nodes_ + (at >> kTileHeight);
    const Columns items = accumulators_.load(first + at, count);
    if (is_fused(count)) {
      const std::byte* const address = accumulators_.address(items, 0);
      kernel_.fused.totals(address, accumulators_.address(nodes, 0), count, look_ahead(ahead, address));
    } else {
      accumulators_.prefetch(ahead, kernel_.tile);
      lower_.rise(items, count, &nodes);
    }
  }

  /// Takes in all the `count` items of a chunk.
  void add_chunk(std::uint64_t first, std::size_t count) {
    if (count == kernel_.chunk() && kernel_.plain_input && is_fused(kernel_.tile)) {
      kernel_.fused.chunk_totals(accumulators_.plain_item(*kernel_.plain_input, first),
                                 accumulators_.address(nodes_, 0), count);
      return;
    }
    for (std::size_t at = 0; at < count; at += kernel_.tile) {
      add_tile(first, at, std::min(kernel_.tile, count - at), first + at + kItemsAhead);
    }
  }

  /// Call after the chunk's last tile. Writes `total` if the chunk is whole.
  void close(std::size_t count, Columns total) { upper_.rise(nodes_, count >> kTileHeight, &total); }

  /// After `close`: appends a chunk of `count` items that is not whole.
  void push_remainder(Carry& carry, std::size_t count) const {
    upper_.push_remainder(carry, kTileHeight);
    if (count % kernel_.tile != 0) lower_.push_remainder(carry, 0);
  }

  /// After `close`: works out a prefix for every 2^kTileHeight items from `bounds`, the prefixes before and, if it is
  /// whole, after the chunk. The tree can then take in another chunk.
  void descend(Columns bounds, bool has_first, Columns coarse) { upper_.descend(bounds, has_first, coarse); }

  /// Loads a tile again and writes its `count + 1` prefixes, given its part of what `descend` made.
  void scan_tile(std::uint64_t first, std::size_t count, Columns coarse, bool has_first, Columns out,
                 std::uint64_t ahead) {
    accumulators_.prefetch(ahead, kernel_.tile / 2);
    lower_.rise(accumulators_.load(first, count), count, nullptr);
    lower_.descend(coarse, has_first, out);
    accumulators_.prefetch(ahead + kernel_.tile / 2, kernel_.tile / 2);
  }

  /// The same for a whole tile, straight into the output. Returns false, having done nothing, if the kernel cannot.
  bool scan_tile_to_output(std::uint64_t first, Columns coarse, std::uint64_t ahead) {
    std::byte* const out = direct_output(first);
    if (out == nullptr) return false;
    const std::byte* const items = accumulators_.address(accumulators_.load(first, kernel_.tile), 0);
    const auto step = is_streaming() ? kernel_.fused.streamed_results : kernel_.fused.results;
    step(items, accumulators_.address(coarse, 0), out, kernel_.tile, look_ahead(ahead, items));
    return true;
  }

  /// `scan_tile_to_output` and `add_tile` at once, over the whole chunks at `first` and `next`. Returns false likewise.
  bool scan_and_add_chunk(std::uint64_t first, Columns coarse, std::uint64_t next) {
    std::byte* const out = direct_output(first);
    if (out == nullptr || !kernel_.plain_input || !is_streaming()) return false;
    const auto input = [&](std::uint64_t index) { return accumulators_.plain_item(*kernel_.plain_input, index); };
    kernel_.fused.overlapped(input(first), accumulators_.address(coarse, 0), out, kernel_.chunk(), input(next),
                             accumulators_.address(nodes_, 0));
    return true;
  }

  [[nodiscard]] std::size_t most_nodes() const { return most_nodes_; }

 private:
  [[nodiscard]] bool is_streaming() const { return accumulators_.call().streaming != nullptr; }

  /// Where a fused step can write the results from `first` on. Null if it cannot.
  [[nodiscard]] std::byte* direct_output(std::uint64_t first) const {
    if (!kernel_.plain_output || !is_fused(kernel_.tile)) return nullptr;
    std::byte* const out = accumulators_.plain_item(*kernel_.plain_output, first);
    return is_streaming() && reinterpret_cast<std::uintptr_t>(out) % 64 != 0 ? nullptr : out;
  }

  [[nodiscard]] bool is_fused(std::size_t count) const {
    return count == kernel_.tile && kernel_.fused.granule != 0 && count >= kernel_.fused.granule;
  }

  /// What a fused step should prefetch. Inputs that it cannot follow are prefetched here instead.
  const std::byte* look_ahead(std::uint64_t ahead, const std::byte* items) const {
    if (kernel_.plain_input && ahead + kernel_.tile <= accumulators_.call().launch.inputs) {
      return accumulators_.plain_item(*kernel_.plain_input, ahead);
    }
    accumulators_.prefetch(ahead, kernel_.tile);
    return items;
  }

  Accumulators& accumulators_;
  const Kernel& kernel_;
  std::size_t most_nodes_;
  Columns nodes_;
  Pyramid lower_;
  Pyramid upper_;
};

}  // namespace upsweep::cpu
