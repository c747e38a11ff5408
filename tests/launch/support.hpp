#pragma once

#include <cstddef>
#include <upsweep/launch.hpp>
#include <vector>

#include "support/harness.hpp"

#if UPSWEEP_DEVICE_COMPILER_HIP && __clang_major__ < 16
// Debian 12's hipcc crashes on GoogleTest in C++20, unless it is asked this outside any class.
static_assert(!std::is_copy_assignable_v<std::pair<const std::string, testing::internal::CodeLocation>>);
#endif

namespace launch_test {

using conformance::declare_test;
using conformance::fails_with;
using up::Errc;

/// `first`, and each later item `step` more than the one before.
inline std::vector<int> ramp(std::size_t count, int first = 0, int step = 1) {
  std::vector<int> items(count);
  for (std::size_t i = 0; i < count; ++i) items[i] = first + step * static_cast<int>(i);
  return items;
}

/// Adds one more than its index to each item, so an index that is missed or visited twice shows.
struct Visit {
  template <class I>
  UPSWEEP_HOST_DEVICE void operator()(int* items, I count) const {  // NOLINT(readability-non-const-parameter)
    for (const I i : up::grid_stride(count)) items[i] += static_cast<int>(i) + 1;
  }
};

/// `up::launch(q, Visit{}, items, items.size())`, from a file that the host compiler builds.
void visit_from_host_build(const up::Queue& q, const up::Buffer<int>& items);

}  // namespace launch_test
