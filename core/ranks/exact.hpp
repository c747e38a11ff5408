#pragma once

#include <upsweep/detail/ranks.hpp>

namespace upsweep::detail {

/// The `exact_sum` of a whole array, among two ranks or more.
void sum_exactly_among(Ranks& ranks, QueueState& queue, const Call& call);

}  // namespace upsweep::detail
