// The offsets of ragged segments, which a Call's `load` gives.
#pragma once

#include <utility>

#include "compose/results.hpp"

namespace upsweep::detail {

/// Throws if there are none, or too many.
void check_offset_count(const QueueState& queue, const Call& offsets);

Index offset_at(Trace& trace, const Call& offsets, Index position);
/// The offset at hand and the one before it, from a stream.
std::pair<Index, Index> offset_and_previous(Trace& trace, const Call& offsets);

/// The offset `at`, with the one before it, which for the first is itself. Recording it reports a fault if they cannot
/// be right.
struct CheckedOffset {
  CheckedOffset(Trace& trace, const Call& offsets, std::size_t items, Index at, Index offset, Index previous);

  Value<bool> is_first;
  Value<bool> is_last;
  Value<bool> is_bad;
};

}  // namespace upsweep::detail
