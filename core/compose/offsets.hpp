// The offsets of ragged segments, which a Call's `load` gives.
#pragma once

#include "compose/results.hpp"

namespace upsweep::detail {

/// Throws if there are none, or too many.
void check_offset_count(const QueueState& queue, const Call& offsets);

Index offset_at(Trace& trace, const Call& offsets, Index position);

/// One offset, with the one before it. Recording it reports a fault if they cannot be right.
struct CheckedOffset {
  CheckedOffset(Trace& trace, const Call& offsets, Index at, std::size_t items);

  Value<bool> is_first;
  Value<bool> is_last;
  Index offset;
  Index previous;  ///< The first offset is its own.
  Value<bool> is_bad;
};

}  // namespace upsweep::detail
