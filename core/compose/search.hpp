#pragma once

#include <cstddef>
#include <upsweep/search.hpp>

#include "compose/results.hpp"

namespace upsweep::detail {

/// How many of `count` items come before the first for which `goes_before()`, which reads the item at hand, is false.
template <class Test>
Index partition_point(std::size_t count, const Test& goes_before) {
  const auto thunk = [](const void* context) { return (*static_cast<const Test*>(context))().ref(); };
  return Index(record_partition_point({count, thunk, &goes_before}, nullptr));
}

}  // namespace upsweep::detail
