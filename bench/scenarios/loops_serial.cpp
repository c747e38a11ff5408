#include "scenarios/loops_serial.hpp"

namespace bench::serial {

void histogram(In<std::uint32_t> indices, Out<std::uint32_t> counts) {
  for (const std::uint32_t index : indices) ++counts[index];
}

// With no branch, as none could be predicted.
std::size_t copy_bytes_below(In<std::uint8_t> bytes, std::uint8_t limit, Out<std::uint8_t> kept) {
  std::size_t count = 0;
  for (const std::uint8_t byte : bytes) {
    kept[count] = byte;
    count += byte < limit ? 1 : 0;
  }
  return count;
}

std::size_t find_newlines(In<std::uint8_t> text, Out<std::uint32_t> positions) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') positions[count++] = static_cast<std::uint32_t>(i);
  }
  return count;
}

std::size_t count_newlines(In<std::uint8_t> text) {
  std::size_t count = 0;
  for (const std::uint8_t byte : text) count += byte == '\n' ? 1 : 0;
  return count;
}

std::size_t argmax(In<float> x) {
  std::size_t best = 0;
  float greatest = x[0];
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (x[i] > greatest) {
      greatest = x[i];
      best = i;
    }
  }
  return best;
}

void sum_segments(In<float> x, In<std::uint32_t> offsets, Out<float> sums) {
  for (std::size_t s = 0; s < sums.size(); ++s) {
    float sum = 0;
    for (std::size_t i = offsets[s]; i < offsets[s + 1]; ++i) sum += x[i];
    sums[s] = sum;
  }
}

void scan_segments(In<float> x, In<std::uint32_t> offsets, Out<float> sums) {
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    float sum = 0;
    for (std::size_t i = offsets[s]; i < offsets[s + 1]; ++i) sums[i] = sum += x[i];
  }
}

std::size_t sum_runs(In<float> x, In<std::uint32_t> keys, Out<float> sums, Out<std::uint32_t> run_keys) {
  std::size_t runs = 0;
  for (std::size_t i = 0; i < x.size(); ++runs) {
    const std::uint32_t key = keys[i];
    float sum = 0;
    for (; i < x.size() && keys[i] == key; ++i) sum += x[i];
    sums[runs] = sum;
    run_keys[runs] = key;
  }
  return runs;
}

void scan_runs(In<float> x, In<std::uint32_t> keys, Out<float> sums) {
  float sum = sums[0] = x[0];
  for (std::size_t i = 1; i < x.size(); ++i) sums[i] = sum = keys[i] == keys[i - 1] ? sum + x[i] : x[i];
}

void smooth(In<float> x, Out<float> y) {
  const std::size_t last = x.size() - 1;
  y[0] = 0.5F * x[0] + 0.25F * x[1];
  for (std::size_t i = 1; i < last; ++i) y[i] = 0.5F * x[i] + 0.25F * (x[i - 1] + x[i + 1]);
  y[last] = 0.5F * x[last] + 0.25F * x[last - 1];
}

void laplacian(In<float> x, std::size_t width, Out<float> y) {
  const auto at_edge = [&](std::size_t i, std::size_t column) {
    const float above = i >= width ? x[i - width] : 0;
    const float below = i + width < x.size() ? x[i + width] : 0;
    y[i] = above + below + (column > 0 ? x[i - 1] : 0) + (column + 1 < width ? x[i + 1] : 0) - 4 * x[i];
  };
  for (std::size_t first = 0; first < x.size(); first += width) {
    const std::size_t last = first + width - 1;
    if (first == 0 || last + 1 == x.size()) {
      for (std::size_t column = 0; column < width; ++column) at_edge(first + column, column);
      continue;
    }
    at_edge(first, 0);
    for (std::size_t i = first + 1; i < last; ++i) y[i] = x[i - width] + x[i + width] + x[i - 1] + x[i + 1] - 4 * x[i];
    at_edge(last, width - 1);
  }
}

void advance(In<std::uint32_t> steps, Out<std::uint32_t> states) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    auto state = static_cast<std::uint32_t>(i);
    for (std::uint32_t left = steps[i]; left != 0; --left) state = state * 1664525U + 1013904223U;
    states[i] = state;
  }
}

void visit_neighbours(Graph graph, In<std::uint32_t> frontier, std::int32_t level, Out<std::int32_t> levels) {
  for (const std::uint32_t vertex : frontier) {
    const std::size_t end = graph.offsets[vertex + 1];
    for (std::size_t edge = graph.offsets[vertex]; edge < end; ++edge) {
      if (const std::uint32_t next = graph.neighbours[edge]; levels[next] < 0) levels[next] = level;
    }
  }
}

void pagerank(Graph graph, In<float> shares, float base, float damping, Out<float> ranks) {
  for (std::size_t vertex = 0; vertex < ranks.size(); ++vertex) {
    float sum = 0;
    for (std::size_t edge = graph.offsets[vertex]; edge < graph.offsets[vertex + 1]; ++edge)
      sum += shares[graph.neighbours[edge]];
    ranks[vertex] = base + damping * sum;
  }
}

void recur(In<float> a, In<float> b, std::size_t width, Out<float> y) {
  for (std::size_t i = 0; i < width; ++i) y[i] = b[i];
  for (std::size_t row = width; row < y.size(); row += width) {
    for (std::size_t i = row; i < row + width; ++i) y[i] = a[i] * y[i - width] + b[i];
  }
}

}  // namespace bench::serial
