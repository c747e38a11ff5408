// The items that are not plain numbers. The peers' compilers read this too, so it includes nothing of Upsweep's.
#pragma once

#include <type_traits>

#ifdef __CUDACC__
#define BENCH_HOST_DEVICE __host__ __device__
#else
#define BENCH_HOST_DEVICE
#endif

namespace bench {

/// The function `scale * x + shift`.
struct alignas(8) Affine {
  float scale;
  float shift;
};

// Structs that add member by member. Each is as aligned as its size allows, which lets a peer load whole vectors.

struct Float3 {
  float x, y, z;

  BENCH_HOST_DEVICE Float3 operator+(const Float3& q) const { return {x + q.x, y + q.y, z + q.z}; }
};

struct alignas(16) Float4 {
  float x, y, z, w;

  BENCH_HOST_DEVICE Float4 operator+(const Float4& q) const { return {x + q.x, y + q.y, z + q.z, w + q.w}; }
};

struct alignas(16) Float8 {
  float a, b, c, d, e, f, g, h;

  BENCH_HOST_DEVICE Float8 operator+(const Float8& q) const {
    return {a + q.a, b + q.b, c + q.c, d + q.d, e + q.e, f + q.f, g + q.g, h + q.h};
  }
};

template <class T>
concept FloatStruct = std::is_same_v<T, Float3> || std::is_same_v<T, Float4> || std::is_same_v<T, Float8>;

}  // namespace bench
