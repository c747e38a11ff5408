// The particle job, and how plain C++ does it. The unit of length is a cell's side, which is also how near a neighbour
// must be. The grid has a node at each cell's lowest corner, and its outermost cells are empty.
#pragma once

#include <cstddef>
#include <numeric>

#include "arrays.hpp"

namespace job::particles {

struct alignas(16) Particle {
  float x;
  float y;
  float z;
  float charge;

  bool operator==(const Particle&) const = default;
};

struct Shape {
  U32 particles = 20'000;
  float density = 2;       ///< The mean number in a cell.
  float clustered = 0.5F;  ///< The share of them that are in clouds.

  [[nodiscard]] U32 side() const { return static_cast<U32>(std::cbrt(static_cast<float>(particles) / density)) + 3; }
  [[nodiscard]] U32 cells() const { return side() * side() * side(); }
};

template <template <class...> class Array>
struct Cloud {
  Array<Particle> particles;

  [[nodiscard]] auto arrays() const { return std::tie(particles); }
};

template <template <class...> class Array>
struct Grid {
  Array<Particle> sorted;  ///< By cell.
  Array<U32> starts;       ///< Of the cells among those.
  Array<U32> counts;       ///< How many neighbours each has,
  Array<U32> nearest;      ///< and the first of the nearest, or else itself.
  Array<float> charges;    ///< A particle's is shared among its cell's corners: cloud in cell.

  [[nodiscard]] auto arrays() const { return std::tie(sorted, starts, counts, nearest, charges); }
};

inline bool agree(const Grid<std::vector>& a, const Grid<std::vector>& b) {
  return a.sorted == b.sorted && a.starts == b.starts && a.counts == b.counts && a.nearest == b.nearest &&
         are_close(a.charges, b.charges);
}

inline Grid<std::vector> run_serially(const Shape& shape, const Cloud<std::vector>& in) {
  const U32 n = shape.particles;
  const U32 side = shape.side();
  const auto cell_of = [side](const Particle& p) {
    return (static_cast<U32>(p.z) * side + static_cast<U32>(p.y)) * side + static_cast<U32>(p.x);
  };
  std::vector<Particle> sorted(n);
  std::vector<U32> starts(shape.cells() + 1);
  for (const Particle& p : in.particles) ++starts[cell_of(p)];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  for (U32 i = n; i-- != 0;) sorted[--starts[cell_of(in.particles[i])]] = in.particles[i];

  std::vector<U32> counts(n);
  std::vector<U32> nearest(n);
  for (U32 i = 0; i < n; ++i) {
    const Particle p = sorted[i];
    U32 count = 0;
    U32 best = i;
    float least = 1;
    for (U32 row = 0; row < 9; ++row) {
      const U32 first = cell_of(p) + ((row / 3 - 1) * side + row % 3 - 1) * side - 1;
      for (U32 j = starts[first], end = starts[first + 3]; j < end; ++j) {
        const float dx = sorted[j].x - p.x;
        const float dy = sorted[j].y - p.y;
        const float dz = sorted[j].z - p.z;
        const float square = std::fma(dx, dx, std::fma(dy, dy, dz * dz));
        count += square < 1 ? 1 : 0;
        if (square < least && j != i) least = square, best = j;
      }
    }
    counts[i] = count - 1;
    nearest[i] = best;
  }

  std::vector<float> charges(shape.cells());
  for (const Particle& p : sorted) {
    const auto share = [](float at, U32 is_upper) {
      return is_upper ? at - std::floor(at) : 1 - (at - std::floor(at));
    };
    float* const node = &charges[cell_of(p)];
    for (U32 k = 0; k < 8; ++k) {
      node[(k / 4 * side + k / 2 % 2) * side + k % 2] +=
          p.charge * share(p.z, k / 4) * share(p.y, k / 2 % 2) * share(p.x, k % 2);
    }
  }
  return {std::move(sorted), std::move(starts), std::move(counts), std::move(nearest), std::move(charges)};
}

}  // namespace job::particles
