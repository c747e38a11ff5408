// Recording the stores of a scan in which only some items have a result.
#pragma once

#include <cstddef>
#include <span>
#include <upsweep/upsweep.hpp>

#include "runtime/job.hpp"

namespace upsweep::detail {

using Index = Value<std::size_t>;

/// Has the call's output take `values` as item `position` of `count`.
void store_at(Trace& trace, const Call& call, Index position, std::size_t count, std::span<const Ref> values,
              ir::Cause cause = ir::Cause::store);

/// The same where the host cannot know how many results there will be, so that the output may prove too short.
void store_ranked(Trace& trace, const Call& call, Index rank, std::span<const Ref> values);

/// Has the last item set the count of results.
void store_count(Trace& trace, const View& cell, Index count);

/// The same for a call that has no items.
void store_no_count(QueueState& queue, const View& count);

}  // namespace upsweep::detail
