// What `exact_sum` must give, from Boost's integers. It shares no code with the library or the host reference.
#pragma once

#include <cstdint>
#include <vector>

namespace conformance {

/// Of all the items, `repeats` times over. T is `float` or `double`.
template <class T>
T true_sum(const std::vector<T>& items, std::uint64_t repeats = 1);

}  // namespace conformance
