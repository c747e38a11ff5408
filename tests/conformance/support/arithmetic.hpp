// The operations of the traced language, chosen at run time, each beside the suite's own statement of what it gives.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

#include "items.hpp"

namespace conformance {

template <class T>
using Promoted = decltype(+T{});

/// An operation on up to three values of type T. A `bool` result is given as 0 or 1.
template <class T>
struct Operation {
  using Traced = up::Value<T>;

  const char* name;
  up::Value<Promoted<T>> (*traced)(Traced a, Traced b, Traced c);
  Promoted<T> (*host)(Promoted<T> a, Promoted<T> b, Promoted<T> c);
};

/// Every operation that takes T.
template <class T>
const std::vector<Operation<T>>& operations();

/// The values of T at which arithmetic and conversions tend to go wrong.
template <class T>
std::vector<T> edge_values();

/// What `up::cast<To>` gives.
template <class To, class From>
To host_cast(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value >= std::ldexp(From{1}, Limits::digits)) return Limits::max();
    if (value < static_cast<From>(Limits::lowest())) return Limits::lowest();
  }
  return static_cast<To>(value);
}

}  // namespace conformance
