#include "statics.hpp"

#include <optional>

namespace conformance {
namespace {

std::optional<upsweep::Queue> kept_queue;
upsweep::Buffer<int> kept_buffer;

}  // namespace

void keep_in_library(const upsweep::Queue& queue, const upsweep::Buffer<int>& buffer) {
  kept_queue = queue;
  kept_buffer = buffer;
}

}  // namespace conformance
