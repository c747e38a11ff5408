// The structs as Upsweep's items, and their sums as a user would write them.
#pragma once

#include <upsweep/upsweep.hpp>

#include "items.hpp"

namespace bench {

UPSWEEP_STRUCT(Float3, x, y, z);
UPSWEEP_STRUCT(Float4, x, y, z, w);
UPSWEEP_STRUCT(Float8, a, b, c, d, e, f, g, h);

template <class T>
inline constexpr auto kSum = upsweep::plus;

template <>
inline constexpr auto kSum<Float3> =
    [](auto p, auto q) { return upsweep::make<Float3>(p.x + q.x, p.y + q.y, p.z + q.z); };

template <>
inline constexpr auto kSum<Float4> =
    [](auto p, auto q) { return upsweep::make<Float4>(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w); };

template <>
inline constexpr auto kSum<Float8> = [](auto p, auto q) {
  return upsweep::make<Float8>(p.a + q.a, p.b + q.b, p.c + q.c, p.d + q.d, p.e + q.e, p.f + q.f, p.g + q.g, p.h + q.h);
};

}  // namespace bench
