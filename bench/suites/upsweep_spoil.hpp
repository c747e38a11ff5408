#pragma once

#include <cstring>
#include <upsweep/upsweep.hpp>

namespace bench {

/// Fills an output, so that what an earlier call left there cannot pass for a result.
template <class T>
void spoil(const upsweep::Queue& q, const upsweep::Buffer<T>& buffer) {
  T spoilt{};
  std::memset(static_cast<void*>(&spoilt), 0x7b, sizeof spoilt);  // a huge number, in every type and member
  upsweep::fill(q, buffer, spoilt);
}

}  // namespace bench
