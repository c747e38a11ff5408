// A shared library of its own, whose static objects are made before any of Upsweep's and so are destroyed after them.
#pragma once

#include <upsweep/queue.hpp>

namespace conformance {

/// Keeps the handles in static objects of the library until the process ends.
[[gnu::visibility("default")]] void keep_in_library(const upsweep::Queue& queue, const upsweep::Buffer<int>& buffer);

}  // namespace conformance
