// The strides of a view: their checks, their simplest form, and the arithmetic that finds an item.
#pragma once

#include <upsweep/parts.hpp>

#include "trace/trace.hpp"

namespace upsweep::detail {

/// Throws unless the view fits an array of `count` items. One that goes backward is turned round. The axes lie in the
/// trace's memory, and there are none for fewer than two items.
Footprint footprint_of(Trace& trace, const Strides& strides, std::size_t count, Direction direction, bool writes);

/// Where item `position` lies, as a u64. With `is_narrow`, it works in 32 bits.
Ref record_place(Trace& trace, const Footprint& footprint, Ref position, bool is_narrow);

}  // namespace upsweep::detail
