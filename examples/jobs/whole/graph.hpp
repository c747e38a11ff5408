// A graph: from an edge list to CSR, then breadth-first search and PageRank. The host waits once for each level of the
// search, to learn whether there is another.
#pragma once

#include <upsweep/upsweep.hpp>
#include <utility>

#include "graph_serial.hpp"

namespace job::graph {

namespace up = upsweep;

inline void build(const up::Queue& q, const up::Buffer<U32>& ends, const Graph<up::Buffer>& g) {
  const auto sources = q.allocate<U32>(ends.size());
  const auto targets = up::transform(up::iota(ends.size()), [&](auto arc) { return ends[arc ^ 1]; });
  up::sort_by_key(q, ends, targets, sources, g.neighbours);
  up::map(q, up::lower_bound(sources, up::iota<U32>(g.offsets.size())), g.offsets);
}

inline void search(const up::Queue& q, const up::Buffer<U32>& ends, const Graph<up::Buffer>& g) {
  const auto reached = q.allocate<U32>(g.depths.size());
  const auto tail = q.allocate<U32>(1);
  const auto reach = [&](auto v, int depth) {
    up::cond(up::atomic_compare_exchange(g.depths, v, kUnreached, depth) == kUnreached,
             [&] { up::store(reached, up::atomic_add(tail, 0, 1), v); });
  };

  up::fill(q, g.depths, kUnreached);
  up::fill(q, tail, 0);
  up::for_each(q, ends.slice(0, 1), [&](auto root) { reach(root, 0); });
  int depth = 1;
  for (U32 head = 0, end = 1; head != end; head = std::exchange(end, q.download(tail)[0]), ++depth) {
    const auto frontier = reached.slice(head, end - head);
    const auto starts = up::transform(frontier, [&](auto v) { return g.offsets[v]; });
    const auto stops = up::transform(frontier, [&](auto v) { return g.offsets[v + 1]; });
    up::for_each(q, up::by_ranges(g.neighbours, starts, stops),
                 [&](auto /*range*/, auto v) { up::cond(g.depths[v] == kUnreached, [&] { reach(v, depth); }); });
  }
}

inline void rank(const up::Queue& q, const Shape& shape, const Graph<up::Buffer>& g) {
  const U32 n = shape.vertices();
  const auto shares = q.allocate<float>(n);
  const auto sums = q.allocate<float>(n);
  const auto degrees = g.offsets.slice(1, n) - g.offsets.slice(0, n);
  const auto ranks = shape.least_rank() + kDamping * sums;
  up::fill(q, sums, 1 / static_cast<float>(n));
  for (U32 round = 0; round < shape.rounds; ++round) {
    up::map(q, ranks / degrees, shares);
    up::reduce(q, up::by_offsets(up::transform(g.neighbours, [&](auto v) { return shares[v]; }), g.offsets), sums);
  }
  up::map(q, ranks, g.ranks);
}

inline Graph<up::Buffer> run(const up::Queue& q, const Shape& shape, const Edges<up::Buffer>& in) {
  const U32 n = shape.vertices();
  const Graph<up::Buffer> g{q.allocate<U32>(n + 1), q.allocate<U32>(shape.arcs()), q.allocate<int>(n),
                            q.allocate<float>(n)};
  build(q, in.ends, g);
  search(q, in.ends, g);
  rank(q, shape, g);
  return g;
}

/// An R-MAT graph, whose degrees follow a power law. The vertices' numbers are then mixed, so they say nothing of that.
inline Edges<up::Buffer> make_input(const up::Queue& q, const Shape& shape) {
  const float a = shape.skew;
  const float b = std::min(0.25F, (0.95F - a) / 2);
  const auto mixed = [&](auto v) {
    const auto spread = v * 0x2C1B3C6DU & (shape.vertices() - 1);
    return (spread ^ spread >> (shape.scale + 1) / 2) * 0x297A2D39U & (shape.vertices() - 1);
  };
  const auto ends = q.allocate<U32>(shape.arcs());
  const std::size_t edges = ends.size() / 2;
  const auto pairs = up::zip(up::strided(ends, {edges}, {2}), up::strided(ends, {edges}, {2}, 1));
  up::map(q, up::iota(edges), pairs, [&](auto edge) {
    const auto choose_quarter = [&](auto bit, auto from, auto to) {
      const auto p = up::random::uniform<float>(bit, edge);
      return std::tuple(bit + 1, 2 * from + (p >= a + b), 2 * to + ((p >= a && p < a + b) || p >= a + 2 * b));
    };
    const auto [bits, from, to] =
        up::loop(std::tuple(0U, 0U, 0U), [&](auto bit, auto, auto) { return bit < shape.scale; }, choose_quarter);
    return std::tuple(mixed(from), mixed(to));
  });
  return {ends};
}

}  // namespace job::graph
