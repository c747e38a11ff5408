#pragma once

#include <functional>
#include <upsweep/upsweep.hpp>

#include "suite.hpp"

namespace bench {

/// Upsweep's call for a task with an algorithm on `float`. `y` is as long as `x`. A reduce leaves its result in a
/// Scalar, and sets `total` to what reads that. Any other clears it.
Contender algorithm_call(const upsweep::Queue& q, const Task& task, const upsweep::Buffer<float>& x,
                         const upsweep::Buffer<float>& y, std::function<float()>& total);

}  // namespace bench
