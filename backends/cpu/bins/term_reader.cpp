#include "cpu/bins/term_reader.hpp"

#include <algorithm>
#include <cstring>

namespace upsweep::cpu {

TermReader::TermReader(const Kernel& kernel, const Context& context, Arena& arena)
    : binning_(kernel.binning),
      context_(context),
      stream_(binning_.stream && context.launch.lines.bins <= binning_.stream->most_bins ? &*binning_.stream : nullptr),
      tile_(std::clamp<std::uint64_t>(context.launch.inputs, 1, kernel.tile)),
      load_(kernel.load, context.native.load, context, arena, tile_),
      tally_(kernel.tally, nullptr, context, arena, 1),
      must_tally_(kernel.tally.node_count != 0),
      picks_(arena.take<std::uint32_t>(tile_)),
      bins_(arena.take<std::uint64_t>(tile_)),
      planes_(arena.take<std::uint32_t>(tile_)),
      values_(arena.take<std::uint64_t>(tile_)) {}

bool TermReader::read_bins(std::uint64_t first, std::size_t count) {
  const backend::Launch& launch = context_.launch;
  const OrderSteps& words = steps().words;
  terms_ = {nullptr, nullptr, 0, nullptr, count, launch.lines.bins, nullptr};
  if (stream_ != nullptr) {
    const std::byte* const items = address_of(launch.buffers[stream_->slot]);
    terms_.bins = items + first * words.bytes;
    terms_.ahead = items + std::min(first + tile_, launch.inputs - count) * words.bytes;
  } else {
    if (context_.is_cold) load_.prefetch(first + kItemsAhead, count);
    load_.run(first, count);
    terms_.ahead = terms_.bins = load_.result(0);
  }

  KeyRange range;
  words.widen(terms_.bins, count, range);
  has_picked_ = range.high >= launch.lines.bins;
  if (!has_picked_ && binning_.terms.empty() && range.low == range.high) {
    // The whole tile counts as one item.
    std::memcpy(values_, &count, binning_.cells.item_bytes);
    terms_.values = values_;
    terms_.count = 1;
  }
  if (!has_picked_) return true;
  if (must_tally_) tally(first, count);
  if (range.low >= launch.lines.bins) return false;
  terms_.count = words.pick(terms_.bins, count, {0, launch.lines.bins - 1}, picks_);
  words.gather(terms_.bins, picks_, bins_, terms_.count);
  terms_.bins = bins_;
  return true;
}

const Terms& TermReader::read_term(std::size_t term) {
  const auto picked = [&](std::size_t result, const Moves& moves, void* room) -> const void* {
    if (!has_picked_) return load_.result(result);
    moves.gather(load_.result(result), picks_, room, terms_.count);
    return room;
  };
  const std::optional<std::uint32_t> plane = binning_.terms[term];
  terms_.plane = plane.value_or(0);
  terms_.planes = plane ? nullptr : static_cast<const std::uint32_t*>(picked(2 * term + 1, binning_.planes, planes_));
  terms_.values = picked(2 * term + 2, binning_.cells, values_);
  return terms_;
}

void TermReader::tally(std::uint64_t first, std::size_t count) {
  must_tally_ = false;
  if (stream_ != nullptr) load_.run(first, count);
  const OrderSteps& words = binning_.steps.words;
  KeyRange range;
  words.widen(load_.result(0), count, range);
  tally_.run(range.high, 1);
}

}  // namespace upsweep::cpu
