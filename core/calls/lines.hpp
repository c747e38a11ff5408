#pragma once

#include <upsweep/segments.hpp>

#include "calls/job.hpp"

namespace upsweep::detail {

/// Throws unless the cut fits the call's input.
backend::Lines lines_of(const QueueState& queue, const Call& call, const Cut& cut);

}  // namespace upsweep::detail
