// Recording the stores of a scan in which only some items have a result.
#pragma once

#include <cstddef>
#include <span>
#include <upsweep/upsweep.hpp>

#include "calls/steps.hpp"
#include "support/inline_function.hpp"

namespace upsweep::detail {

using Index = Value<std::size_t>;

/// Of the first field.
inline Index as_index(Trace& trace, std::span<const Ref> item) { return Index(trace.cast(item.front(), Type::u64)); }

/// Has the call's output take `values` as item `position`. If it has no such item, they are dropped.
void store_at(Trace& trace, const Call& call, Index position, std::span<const Ref> values);

/// Stores to a lone `size_t`.
void set_cell(Trace& trace, const View& cell, Index value);

/// Has the last item set the count of results, and report it if the outputs had `room` for fewer. It
/// `also` does what that records.
void store_count(Trace& trace, const View& cell, Index count, std::size_t room,
                 const InlineFunction<void()>& also = {});

/// Adds a step that fills it with zeros. A call that has no items sets its count this way.
void add_clearing(Steps& steps, const Buffer<std::size_t>& words);

}  // namespace upsweep::detail
