// A whole job's input and result are structs of arrays, of whichever kind suits the place where it runs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <tuple>
#include <vector>

namespace job {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// The same struct with arrays of another kind, each made by `copy(array)`.
template <template <class...> class To, template <template <class...> class> class Data, template <class...> class From>
Data<To> copied(const Data<From>& data, const auto& copy) {
  return std::apply([&](const auto&... arrays) { return Data<To>{copy(arrays)...}; }, data.arrays());
}

/// For sums of positive numbers, which another order rounds in another way.
inline bool are_close(const std::vector<float>& a, const std::vector<float>& b) {
  return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) <= 1e-4F * y; });
}

}  // namespace job
