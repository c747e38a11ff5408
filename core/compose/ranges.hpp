// Segments with a start and a stop each.
#pragma once

#include <cstddef>
#include <span>

#include "compose/segments.hpp"

namespace upsweep::detail {

/// Its `place` is 0. A bad range is reported, and taken as empty.
Bounds checked_range(Trace& trace, std::span<const Ref> range, std::size_t items, Index number);

/// Stores each item of each range, as the call's result of that range's number.
void add_range_walk(Steps& steps, const Call& call, const Call& ranges);

}  // namespace upsweep::detail
