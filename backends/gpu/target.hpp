// What the shared GPU code must know about a device. Nothing here changes a result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace upsweep::gpu {

/// What the device can do.
struct Limits {
  /// Lanes in a warp, where lanes can exchange words. Otherwise 0, and a block then acts as one warp.
  std::size_t lanes = 0;
  /// Whether a block that has started is sure to progress, and can see what other blocks write during a launch.
  bool blocks_cooperate = false;
  std::size_t multiprocessors = 1;
  std::size_t threads_per_block = 1;
  std::size_t shared_bytes_per_block = 0;
  std::size_t parameter_bytes = 4096;
  bool has_addresses = true;     ///< So that the host can add a buffer's offset.
  bool has_wide_atomics = true;  ///< Of 64 bits.
};

/// What the device does best. Every count is a power of two, apart from those of stages, blocks and room, and the
/// items and bytes of sorts and panels.
struct Tuning {
  std::size_t map_threads = 256;
  std::size_t map_bytes = 16;       ///< Of the widest stream, for each thread.
  std::size_t add_threads = 512;    ///< In the block of a map that defers its atomic additions,
  std::size_t add_room = 64 << 10;  ///< and the most shared memory for those. With 0, none does.

  std::size_t patch_threads = 256;  ///< In a block of a map that transposes.
  std::size_t patch_bytes = 64;     ///< That a thread loads at once.

  std::size_t row_threads = 128;  ///< In a block that takes short rows through their totals,
  std::size_t row_block = 1024;   ///< and the most that share a long one.
  std::size_t row_bytes = 128;    ///< That a thread holds.
  std::size_t row_fill = 1024;    ///< Threads that should fit on a multiprocessor.

  std::size_t reduce_threads = 256;
  std::size_t reduce_bytes = 128;  ///< That a thread loads at once.
  std::size_t reduce_blocks = 4;   ///< That should fit on a multiprocessor.
  std::size_t spans = 4096;        ///< The most blocks in a reduce, or in a scan in two passes.

  std::size_t scan_threads = 256;
  std::size_t scan_bytes = 128;       ///< Of a tile, for each thread.
  std::size_t scan_items = 64;        ///< The most items for each thread.
  std::size_t scan_blocks = 2;        ///< That should fit on a multiprocessor.
  std::size_t stages = 3;             ///< Tiles that a block of the single pass keeps in shared memory.
  std::size_t specialise = 0;         ///< 1 to give such a block two look-back warps, which deal with the other blocks.
  std::size_t batch_tiles = 1 << 16;  ///< The most tiles in one launch of the single pass.
  std::size_t tile_lines = 8;         ///< The most columns that a tile spans.

  std::size_t panels = 1;             ///< 0 to scan none, 1 where that is quicker, and 2 wherever it can be done.
  std::size_t panel_threads = 128;    ///< In a block that scans a panel of small items with a light operator.
  std::size_t panel_blocks = 6;       ///< That should fit on a multiprocessor.
  std::size_t panel_room = 56 << 10;  ///< The most shared memory for such a block.
  std::size_t panel_bytes = 192;      ///< That a thread loads or sweeps at once.
  std::size_t panel_columns = 64;     ///< In a panel of a wide matrix.

  std::size_t team_threads = 128;  ///< In a block of teams.
  std::size_t team_bytes = 128;    ///< That a thread loads at once.
  std::size_t team_blocks = 4;     ///< That should fit on a multiprocessor; twice as many of a reduce.
  std::size_t team_run = 128;      ///< The bytes of a row, end to end, that a team should load at least.
  std::size_t team_lanes = 64;     ///< The most in a team.
  std::size_t team_fill = 256;     ///< Threads on each multiprocessor that keep memory busy. Fewer share out the lines.

  std::size_t segment_threads = 64;  ///< In a block that reduces or scans ragged segments.
  std::size_t segment_bytes = 64;    ///< Of the accumulators that a thread takes in one round.
  std::size_t segment_blocks = 16;   ///< That should fit on a multiprocessor.
  std::size_t segment_rounds = 16;   ///< The most in a warp's share, unless the shares would be too many.
  std::size_t lone_segments = 4096;  ///< The most that a reduce gives a block each.

  std::size_t bin_threads = 1024;    ///< In a block of a histogram.
  std::size_t bin_blocks = 1;        ///< That should fit on a multiprocessor.
  std::size_t bin_bytes = 64;        ///< That a thread loads at once.
  std::size_t bin_room = 192 << 10;  ///< The most shared memory for a block's cells.
  std::size_t bin_parts = 8;  ///< The most blocks that split the bins, and each load the same four bytes an item.

  std::size_t merge_threads = 256;     ///< In a block that sorts, merges or partitions a tile.
  std::size_t merge_items = 23;        ///< The most for each thread, which takes an odd number,
  std::size_t merge_bytes = 140;       ///< and their bytes, with their keys.
  std::size_t radix_threads = 1024;    ///< At least 256, or there is no radix sort.
  std::size_t radix_bytes = 128;       ///< Of a tile, for each thread.
  std::size_t radix_blocks = 1;        ///< That should fit on a multiprocessor.
  std::size_t radix_length = 1 << 14;  ///< A line of 32-bit keys that is any longer takes a radix sort.
  std::size_t rank_by_votes = 0;       ///< 1 to have that rank every tile again, as if it had failed its check.

  /// The launches of the single pass between two clearings of scratch memory. The 32-bit epoch must not come round to a
  /// tag that is still there, and half its range leaves room for the launches of any one call.
  std::size_t epochs = std::size_t{1} << 31;

  std::size_t courier = 0;   ///< 1 to have a kernel bring short reads to the host. It needs memory with addresses.
  std::size_t two_pass = 0;  ///< 1 to have no block wait for another, even where that is safe.
};

/// Overrides fields by name, from text such as "two_pass=1, scan_threads=128". Throws `invalid_argument` for bad text.
void apply_overrides(Tuning& tuning, std::string_view text);

struct Target {
  Limits limits;
  Tuning tuning;
  std::string prelude;  ///< See kernels/cuda_like.h for what it defines.
};

}  // namespace upsweep::gpu
