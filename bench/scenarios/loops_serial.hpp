// The loops that a user has before trying Upsweep. Each runs on one thread, and is built as the CPU's other peers are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace bench::serial {

template <class T>
using In = std::span<const T>;
template <class T>
using Out = std::span<T>;

/// Adds to the counts.
void histogram(In<std::uint32_t> indices, Out<std::uint32_t> counts);

/// These two return how many results they have written.
std::size_t copy_bytes_below(In<std::uint8_t> bytes, std::uint8_t limit, Out<std::uint8_t> kept);
std::size_t find_newlines(In<std::uint8_t> text, Out<std::uint32_t> positions);

std::size_t count_newlines(In<std::uint8_t> text);
std::size_t argmax(In<float> x);

void sum_segments(In<float> x, In<std::uint32_t> offsets, Out<float> sums);
void scan_segments(In<float> x, In<std::uint32_t> offsets, Out<float> sums);
/// Returns the number of runs.
std::size_t sum_runs(In<float> x, In<std::uint32_t> keys, Out<float> sums, Out<std::uint32_t> run_keys);
void scan_runs(In<float> x, In<std::uint32_t> keys, Out<float> sums);

/// Beyond the ends, or the edges, items count as 0.
void smooth(In<float> x, Out<float> y);
void laplacian(In<float> x, std::size_t width, Out<float> y);

/// Advances a generator from each index, by that item's number of steps.
void advance(In<std::uint32_t> steps, Out<std::uint32_t> states);

/// The edges of vertex v are those from `offsets[v]` up to `offsets[v + 1]`.
struct Graph {
  In<std::uint32_t> offsets;
  In<std::uint32_t> neighbours;
};

/// Gives `level` to each neighbour of the frontier that has none yet, which is -1.
void visit_neighbours(Graph graph, In<std::uint32_t> frontier, std::int32_t level, Out<std::int32_t> levels);
void pagerank(Graph graph, In<float> shares, float base, float damping, Out<float> ranks);

/// `y = a * (the y above) + b`, down each column.
void recur(In<float> a, In<float> b, std::size_t width, Out<float> y);

}  // namespace bench::serial
