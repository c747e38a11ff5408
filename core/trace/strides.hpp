// The strides of a view: their checks, their simplest form, and the arithmetic that finds an item.
#pragma once

#include <upsweep/parts.hpp>

#include "trace/trace.hpp"

namespace upsweep::detail {

/// Throws unless the view fits an array of `count` items. One that goes backward is turned round. The axes lie in the
/// trace's memory, and there are none for fewer than two items.
Footprint footprint_of(Trace& trace, const Strides& strides, std::size_t count, Direction direction, bool writes);

/// The footprint in an array of what `part` takes of a view of that array. A null `part` may be any of the view's
/// items.
const Footprint* footprint_through(Trace& trace, const Footprint* part, const Footprint& view);
/// The same where the view is a line, whose item i is at `offset + i * stride`. It is null if `part` is.
const Footprint* footprint_along(Trace& trace, const Footprint* part, std::int64_t offset, std::int64_t stride);
/// Cuts the first axis down to what holds the `count` items from `first` on.
Footprint trimmed(Trace& trace, Footprint view, std::size_t first, std::size_t count);

/// Where item `position` lies, as a u64. With `is_narrow`, it works in 32 bits.
Ref record_place(Trace& trace, const Footprint& footprint, Ref position, bool is_narrow);

}  // namespace upsweep::detail
