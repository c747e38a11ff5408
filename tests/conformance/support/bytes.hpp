// Comparing items of any type by their bytes.
#pragma once

#include <cstring>
#include <vector>

#include "items.hpp"

namespace conformance {

/// T must have no padding.
template <class T>
testing::AssertionResult same_bytes(const std::vector<T>& got, const std::vector<T>& want) {
  if (got.size() != want.size()) return testing::AssertionFailure() << got.size() << " items, not " << want.size();
  for (std::size_t i = 0; i < got.size(); ++i) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point
    if (std::memcmp(&got[i], &want[i], sizeof(T)) != 0) {
      return testing::AssertionFailure() << "item " << i << " is " << testing::PrintToString(got[i]) << ", not "
                                         << testing::PrintToString(want[i]);
    }
  }
  return testing::AssertionSuccess();
}

/// The items of an input.
template <class In>
auto items_in(const up::Queue& q, const In& in) {
  const auto out = q.allocate<typename In::Item>(in.size());
  up::map(q, in, out);
  return q.download(out);
}

}  // namespace conformance
