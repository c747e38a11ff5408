#pragma once

#include <upsweep/upsweep.hpp>

#include "suite.hpp"

namespace bench {

/// Upsweep's call for a task with a cut, from `x` into `y`. Any offsets or keys are uploaded now.
Contender segmented_call(const upsweep::Queue& q, const Task& task, const upsweep::Buffer<float>& x,
                         const upsweep::Buffer<float>& y);

}  // namespace bench
