// Particles: sort them into cells, find each one's neighbours, and deposit their charge on a grid. The host never
// waits.
#pragma once

#include <array>
#include <upsweep/upsweep.hpp>

#include "particles_serial.hpp"

namespace job::particles {

namespace up = upsweep;

UPSWEEP_STRUCT(Particle, x, y, z, charge);

auto cell_of(const auto& p, U32 side) {
  return (up::cast<U32>(p.z) * side + up::cast<U32>(p.y)) * side + up::cast<U32>(p.x);
}

inline void bin(const up::Queue& q, U32 side, const up::Buffer<Particle>& particles, const Grid<up::Buffer>& g) {
  const auto cell = [&](auto p) { return cell_of(p, side); };
  up::sort(q, particles, g.sorted, cell);
  const auto counts = g.starts.slice(0, g.charges.size());
  up::histogram(q, up::transform(g.sorted, cell), counts);
  up::exclusive_scan(q, counts, g.starts);
}

/// The 27 cells around a particle are nine rows of three, whose particles lie together.
inline void find_neighbours(const up::Queue& q, U32 side, const Grid<up::Buffer>& g) {
  up::map(q, up::zip(g.sorted, up::iota<U32>(g.sorted.size())), up::zip(g.counts, g.nearest), [&](auto p, auto i) {
    const auto meet = [&](auto j, auto count, auto best, auto least) {
      const auto other = g.sorted[j];
      const auto [dx, dy, dz] = std::tuple(other.x - p.x, other.y - p.y, other.z - p.z);
      const auto square = up::fma(dx, dx, up::fma(dy, dy, dz * dz));
      const auto is_best = square < least && j != i;
      return std::tuple(j + 1, count + (square < 1), up::select(is_best, j, best), up::select(is_best, square, least));
    };
    up::ValueOf<std::tuple<U32, U32, U32, float>> state(0U, 0U, i, 1.0F);
    auto& [at, count, best, least] = state;
    for (U32 row = 0; row < 9; ++row) {
      const auto first = cell_of(p, side) + ((row / 3 - 1) * side + row % 3 - 1) * side - 1;
      const auto end = g.starts[first + 3];
      at = g.starts[first];
      state = up::loop(state, [&](auto j, auto, auto, auto) { return j < end; }, meet);
    }
    return std::tuple(count - 1, best);
  });
}

/// Each cell totals what its particles give to each corner, and each node then collects from its eight cells.
inline void deposit(const up::Queue& q, U32 side, const Grid<up::Buffer>& g) {
  const auto weights = up::transform(g.sorted, [](auto p) {
    const auto share = [](auto at, U32 is_upper) { return is_upper ? at - up::floor(at) : 1 - (at - up::floor(at)); };
    const auto at = [&](U32 k) { return p.charge * share(p.z, k / 4) * share(p.y, k / 2 % 2) * share(p.x, k % 2); };
    return std::array{at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)};
  });
  const auto corners = q.allocate<std::array<float, 8>>(g.charges.size());
  up::reduce(q, up::by_offsets(weights, g.starts), corners);
  up::map(q, up::iota<U32>(g.charges.size()), g.charges, [&](auto node) {
    auto sum = corners[node][0];
    for (U32 k = 1; k < 8; ++k) {
      const U32 back = (k / 4 * side + k / 2 % 2) * side + k % 2;
      sum += corners[up::max(node, back) - back][k];  // cell 0 is empty
    }
    return sum;
  });
}

inline Grid<up::Buffer> run(const up::Queue& q, const Shape& shape, const Cloud<up::Buffer>& in) {
  const U32 n = shape.particles;
  const Grid<up::Buffer> g{q.allocate<Particle>(n), q.allocate<U32>(shape.cells() + 1), q.allocate<U32>(n),
                           q.allocate<U32>(n), q.allocate<float>(shape.cells())};
  bin(q, shape.side(), in.particles, g);
  find_neighbours(q, shape.side(), g);
  deposit(q, shape.side(), g);
  return g;
}

/// Ions in no order. Some are spread evenly, and the rest are in 64 Gaussian clouds of several sizes.
inline Cloud<up::Buffer> make_input(const up::Queue& q, const Shape& shape) {
  const auto inside = static_cast<float>(shape.side() - 2) - 0.01F;
  const auto particles = q.allocate<Particle>(shape.particles);
  up::map(q, up::iota(particles.size()), particles, [&](auto i) {
    const auto uniform = [](int seed, auto at) { return up::random::uniform<float>(seed, at); };
    const auto cloud = up::cast<int>(64 * uniform(1, i));
    const auto along = [&](int axis) {
      const auto near =
          uniform(10 + axis, cloud) + (0.02F + 0.04F * uniform(2, cloud)) * up::random::normal<float>(axis, i);
      return 1 + inside * up::select(uniform(3, i) < shape.clustered, near - up::floor(near), uniform(20 + axis, i));
    };
    return up::make<Particle>(along(0), along(1), along(2), 1 + up::floor(3 * uniform(4, i)));
  });
  return {particles};
}

}  // namespace job::particles
