// Recording the stores of a scan in which only some items have a result.
#pragma once

#include <cstddef>
#include <span>
#include <upsweep/upsweep.hpp>

#include "runtime/job.hpp"

namespace upsweep::detail {

using Index = Value<std::size_t>;

/// Has the call's output take `values` as item `position` of `count`.
void store_at(Trace& trace, const Call& call, Index position, std::size_t count, std::span<const Ref> values);

/// The same where the host cannot know how many results there will be, so that the output may prove too short.
void store_ranked(Trace& trace, const Call& call, Index rank, std::span<const Ref> values);

/// Makes the queue's next wait throw, where the condition holds.
void fault_if(Trace& trace, Value<bool> condition, ir::Cause cause, Index index, Index count);

/// Sets the count of results, for a call that has no item to do so.
void store_no_count(QueueState& queue, const View& count);

}  // namespace upsweep::detail
