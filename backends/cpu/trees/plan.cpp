#include "cpu/trees/plan.hpp"

#include <algorithm>
#include <bit>

#include "cpu/trees/flat.hpp"

namespace upsweep::cpu {
namespace {

/// With this many bundles for each thread, little time is lost waiting for the last one.
constexpr std::uint64_t kBundlesToBalance = 8;
/// Bundles of a multiple of this many lines begin on a cache line, if the first does and the items are not tiny.
constexpr std::size_t kEvenWidth = 16;
constexpr std::size_t kShortestBand = 64;
/// Two tiles of a pass's results, and one of its items, fit in the first-level cache.
constexpr std::size_t kLaneTileBytes = 8 << 10;
/// A vector's worth of such rows, with its results, still mostly fits in the second-level cache.
constexpr std::size_t kLongestLaneRow = 16 << 10;
/// Of a row of accumulators. Half a dozen of those are in use at a time, and fit in the second-level cache.
constexpr std::size_t kNativeStripBytes = 16 << 10;
/// Memory is slow to give less than a page of each row, so threads rather share the rows.
constexpr std::size_t kNarrowestNativeStrip = 1024;

std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

unsigned height_above(std::uint64_t count) { return static_cast<unsigned>(std::bit_width(count)); }

/// Larger than the usual tile, as each step takes only one of its planes.
std::size_t transposed_tile(const Kernel& kernel) { return 4 * kernel.tile; }

bool suits_flat(const Kernel& kernel, const backend::Lines& lines) {
  if (!kernel.any_order) return false;
  const std::uint64_t shortest = kernel.any_order->picks() && kernel.fields[0].item_bytes >= 4 ? 4 : kShortestLoneRow;
  return lines.count == 1 || has_segments(kernel) || lines.length >= shortest;
}

bool suits_native_strips(const Kernel& kernel, const backend::Lines& lines) {
  const std::uint64_t narrowest = kernel.fused.granule != 0 ? 64 : 2;
  return lines.stride >= narrowest && lines.length >= 8 && lines.stride * lines.length >= 1024;
}

bool suits_lanes(const Kernel& kernel, const backend::Lines& lines, unsigned threads) {
  if (kernel.fused.lanes.scan == nullptr || lines.length == 0) return false;
  if (lines.stride != 1) return true;
  // Long rows are as well off alone, unless there are enough of them to fill the lanes and to dwarf the scratch.
  if (lines.count * kernel.fields[0].item_bytes < kLaneVectorBytes) return lines.length < kernel.tile;
  const bool are_many = lines.count >= std::uint64_t{512} * threads;
  return lines.length < (are_many ? kLongestLaneRow : kLongestLaneRow / 4);
}

/// The height of a chunk of about the usual number of items, but with rows enough that the chunks' totals take far less
/// room than the input.
unsigned band_height(const Kernel& kernel, std::size_t width) {
  std::size_t input_bytes = 0;
  for (const Routine::Step& read : kernel.load.reads) input_bytes += read.moves.item_bytes;
  const std::size_t shortest =
      kShortestBand * std::bit_ceil(kernel.accumulator_bytes / std::max<std::size_t>(input_bytes, 1));
  return height_above(std::max(kernel.chunk() / width, shortest)) - 1;
}

}  // namespace

unsigned even_height(std::uint64_t items, unsigned threads, unsigned least) {
  unsigned height = std::max(height_above(items / threads), least);
  const auto longest_share = [&] { return divide_up(divide_up(items, std::uint64_t{1} << height), threads) << height; };
  while (height > least && longest_share() > items / threads + items / threads / 8) --height;
  return height;
}

Plan::Plan(const Kernel& kernel, const Context& context, unsigned threads)
    : launch(context.launch),
      tile(std::min<std::uint64_t>(kernel.tile, launch.inputs + 2)),
      bundles(launch.lines.count),
      chunk_height(kernel.chunk_height) {
  const backend::Lines& lines = launch.lines;
  if (suits_flat(kernel, lines)) plan_flat(kernel);
  if (has_segments(kernel)) tile = std::min<std::uint64_t>(kernel.tile, std::max(launch.inputs, lines.count) + 2);
  if (has_segments(kernel)) return;
  if (lines.count == 1) {
    const unsigned least = height_above(kStreams * kernel.tile) - 1;
    if (threads > 1) chunk_height = std::min(chunk_height, even_height(launch.inputs, threads, least));
    return;
  }
  if (method == Method::flat) {
    bundles = divide_up(lines.count, width);
  } else if (context.native.strip_totals != nullptr && suits_native_strips(kernel, lines)) {
    method = Method::native_strip;
    plan_strips(kernel, kNativeStripBytes / std::max<std::size_t>(kernel.accumulator_bytes, 8), threads);
  } else if (lines.stride > transposed_tile(kernel) / kGroupItems) {
    method = Method::strip;
    plan_strips(kernel, kernel.tile, threads);
  } else if (suits_lanes(kernel, lines, threads)) {
    plan_lanes(kernel);
  } else if (lines.stride > 1 || lines.length < transposed_tile(kernel)) {
    plan_transposed(kernel);
  }

  const bool divides_evenly = has_strips() && bundles % threads == 0;
  is_shared = lines.length > chunk() && bundles < kBundlesToBalance * threads && !divides_evenly;
  if (is_shared) return;
  // A strip that needs no totals is read only once.
  if (has_strips()) chunk_height = height_above(lines.length);
  // Long stretches suit the processor's prefetcher; many of them balance the load.
  const std::uint64_t in_a_chunk = std::max<std::uint64_t>(kernel.chunk() / (width * (lines.length + 1)), 1);
  batch = in_a_chunk * std::clamp<std::uint64_t>(bundles / in_a_chunk / 256, 1, 16);
}

void Plan::plan_flat(const Kernel& kernel) {
  method = Method::flat;
  if (has_segments(kernel)) return;
  const std::uint64_t rows =
      std::min(FlatTree::tile_of(kernel), kernel.chunk()) / std::max<std::uint64_t>(launch.inputs, 1);
  width = std::clamp<std::uint64_t>(rows, 1, launch.lines.count);
  tile = 2 * width;
}

void Plan::plan_transposed(const Kernel& kernel) {
  const backend::Lines& lines = launch.lines;
  method = Method::transposed;
  const std::uint64_t padded =
      lines.length < kGroupItems ? lines.length : divide_up(lines.length, kGroupItems) * kGroupItems;
  std::uint64_t blocks = transposed_tile(kernel) / (std::max<std::uint64_t>(padded, 1) * lines.stride);
  if (blocks > kEvenWidth) blocks -= blocks % kEvenWidth;
  width = std::clamp(blocks * lines.stride, lines.stride, lines.count);
  tile = std::min<std::uint64_t>(transposed_tile(kernel), width * (padded + 2));
  bundles = divide_up(lines.count, width);
  chunk_height = blocks == 0 ? band_height(kernel, width) : height_above(lines.length | kGroupItems);
}

void Plan::plan_lanes(const Kernel& kernel) {
  const backend::Lines& lines = launch.lines;
  method = Method::lanes;
  const std::size_t item_bytes = kernel.fields[0].item_bytes;
  const std::size_t items = std::max(kLaneTileBytes / item_bytes, kGroupItems * lines.stride);
  std::uint64_t blocks = items / (lines.length * lines.stride);
  if (blocks > kEvenWidth) blocks -= blocks % kEvenWidth;
  if (const std::size_t lanes = kLaneVectorBytes / item_bytes; lines.stride == 1)
    blocks = std::max<std::uint64_t>(blocks / lanes, 1) * lanes;
  width = std::clamp(blocks * lines.stride, lines.stride, lines.count);
  tile = std::min<std::uint64_t>(kernel.tile, width * lines.length);
  bundles = divide_up(lines.count, width);
  pass_height = blocks == 0 ? height_above(items / lines.stride) - 1 : height_above(lines.length);
  chunk_height = blocks == 0 ? std::max(band_height(kernel, width), pass_height + 1) : pass_height;
}

void Plan::plan_strips(const Kernel& kernel, std::size_t widest, unsigned threads) {
  const backend::Lines& lines = launch.lines;
  std::uint64_t strips = divide_up(lines.stride, widest);
  // Somewhat narrower strips cost less than sharing them would.
  const std::uint64_t even = divide_up(strips, threads) * threads;
  const bool are_wide = method == Method::strip || lines.stride / even >= kNarrowestNativeStrip;
  if (are_wide && even <= 2 * strips && lines.count == lines.stride) strips = even;
  width = divide_up(divide_up(lines.stride, strips), kEvenWidth) * kEvenWidth;
  tile = width;
  strips_ = divide_up(lines.stride, width);
  bundles = lines.count / lines.stride * strips_;
  chunk_height = band_height(kernel, std::min<std::uint64_t>(width, lines.stride));
}

std::uint64_t Plan::least_share(const Kernel& kernel) const {
  return std::min<std::uint64_t>(kernel.chunk(), chunk() * width);
}

Piece Plan::bundle(std::uint64_t number) const {
  const backend::Lines& lines = launch.lines;
  Piece bundle{number * width, 0, 0, 0, launch.inputs, launch.outputs};
  if (has_strips()) {
    const std::uint64_t column = number % strips_ * width;
    bundle.line = number / strips_ * lines.stride + column;
    bundle.width = std::min<std::uint64_t>(width, lines.stride - column);
    bundle.index = (bundle.line - column) * lines.length + column;
  } else {
    bundle.width = std::min<std::uint64_t>(width, lines.count - bundle.line);
    bundle.index = bundle.line * lines.length;
  }
  return bundle;
}

Piece Plan::piece(const Piece& bundle, std::uint64_t position) const {
  const auto share = [&](std::uint64_t count) { return std::min(chunk(), count - std::min(count, position)); };
  const std::uint64_t index = bundle.index + position * launch.lines.stride;
  return {bundle.line, bundle.width, position, index, share(bundle.inputs), share(bundle.outputs)};
}

Piece Plan::before(const Piece& piece, std::uint64_t chunks) const {
  if (chunks == 0) return piece;
  const std::uint64_t back = chunks << chunk_height;
  return {piece.line, piece.width, piece.position - back, piece.index - back * launch.lines.stride, chunk(), chunk()};
}

}  // namespace upsweep::cpu
