// The offsets of ragged segments, which a Call's `load` gives.
#pragma once

#include <cstddef>
#include <string_view>

#include "compose/cargo.hpp"

namespace upsweep::detail {

inline constexpr std::string_view kNoOffsets = "there are no offsets; give one more than there are segments";

/// Throws if there are none, or too many.
void check_offset_count(const QueueState& queue, const Call& offsets);

inline Index offset_at(Trace& trace, const Items& offsets, Index position) {
  return Index(offsets.at(trace, position).front());
}

/// Whether the offset `at` cannot be right, beside the one before it, which for the first is itself. It then reports a
/// fault. `last` is the position of the last.
Value<bool> check_offset(Trace& trace, Index last, Index items, Index at, Index offset, Index previous);
/// The same for the one at hand, from a stream.
Value<bool> check_offset_at_hand(Trace& trace, const Call& offsets, std::size_t items);

}  // namespace upsweep::detail
