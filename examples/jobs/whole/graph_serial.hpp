// The graph job, and how plain C++ does it. The graph is undirected, so each edge is an arc each way.
#pragma once

#include <cstddef>
#include <numeric>

#include "arrays.hpp"

namespace job::graph {

inline constexpr int kUnreached = -1;
inline constexpr float kDamping = 0.85F;

struct Shape {
  U32 scale = 12;      ///< There are 2^scale vertices,
  U32 degree = 32;     ///< which have so many arcs on average. It is even.
  float skew = 0.57F;  ///< R-MAT's `a`: 0.57 is that of Graph500, and 0.25 gives a uniform graph.
  U32 rounds = 10;     ///< Of PageRank.

  [[nodiscard]] U32 vertices() const { return 1U << scale; }
  [[nodiscard]] U32 arcs() const { return vertices() * degree; }
  /// The rank of a vertex that gets none from others.
  [[nodiscard]] float least_rank() const { return (1 - kDamping) / static_cast<float>(vertices()); }
};

template <template <class...> class Array>
struct Edges {
  Array<U32> ends;  ///< Two for each edge. So arc i runs from `ends[i]` to `ends[i ^ 1]`.

  [[nodiscard]] auto arrays() const { return std::tie(ends); }
};

template <template <class...> class Array>
struct Graph {
  Array<U32> offsets;
  Array<U32> neighbours;  ///< Those of a vertex are in the order of the edges.
  Array<int> depths;      ///< From the first edge's first vertex.
  Array<float> ranks;

  [[nodiscard]] auto arrays() const { return std::tie(offsets, neighbours, depths, ranks); }
};

inline bool agree(const Graph<std::vector>& a, const Graph<std::vector>& b) {
  return a.offsets == b.offsets && a.neighbours == b.neighbours && a.depths == b.depths && are_close(a.ranks, b.ranks);
}

inline Graph<std::vector> run_serially(const Shape& shape, const Edges<std::vector>& in) {
  const U32 n = shape.vertices();
  std::vector<U32> offsets(n + 1);
  std::vector<U32> neighbours(in.ends.size());
  for (const U32 v : in.ends) ++offsets[v];
  std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
  for (std::size_t arc = in.ends.size(); arc-- != 0;) neighbours[--offsets[in.ends[arc]]] = in.ends[arc ^ 1];

  std::vector<int> depths(n, kUnreached);
  std::vector<U32> queue(n, in.ends[0]);
  depths[queue[0]] = 0;
  for (std::size_t head = 0, tail = 1; head < tail; ++head) {
    const U32 v = queue[head];
    for (U32 arc = offsets[v], end = offsets[v + 1]; arc < end; ++arc) {
      if (depths[neighbours[arc]] != kUnreached) continue;
      depths[neighbours[arc]] = depths[v] + 1;
      queue[tail++] = neighbours[arc];
    }
  }

  std::vector<float> ranks(n, 1 / static_cast<float>(n));
  std::vector<float> shares(n);
  for (U32 round = 0; round < shape.rounds; ++round) {
    for (std::size_t v = 0; v < n; ++v) shares[v] = ranks[v] / static_cast<float>(offsets[v + 1] - offsets[v]);
    for (std::size_t v = 0; v < n; ++v) {
      double sum = 0;  // a float would lose too much at a hub
      for (U32 arc = offsets[v]; arc < offsets[v + 1]; ++arc) sum += shares[neighbours[arc]];
      ranks[v] = shape.least_rank() + kDamping * static_cast<float>(sum);
    }
  }
  return {std::move(offsets), std::move(neighbours), std::move(depths), std::move(ranks)};
}

}  // namespace job::graph
