// Long sums are in double, as a serial one in float would stop growing.

#include "scenarios/jobs_serial.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

namespace bench::serial {
namespace {

#ifdef __FLT16_MAX__
using Half = _Float16;
#else
using Half = upsweep::half;
#endif

unsigned cell_of(const Particle& p) {
  return static_cast<unsigned>(p.y * kSide) * kSide + static_cast<unsigned>(p.x * kSide);
}

}  // namespace

void count_cells(In<Particle> particles, Out<int> counts) {
  std::ranges::fill(counts, 0);
  for (const Particle& p : particles) ++counts[cell_of(p)];
}

void weigh_cells(In<Particle> particles, Out<float> masses) {
  std::array<double, kCells> sums = {};
  for (const Particle& p : particles) sums[cell_of(p)] += p.mass;
  std::ranges::transform(sums, masses.begin(), [](double sum) { return static_cast<float>(sum); });
}

void sort_by_cell(In<Particle> particles, Out<Particle> binned) {
  std::array<int, kCells> next;
  count_cells(particles, next);
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
  for (const Particle& p : particles) binned[static_cast<std::size_t>(next[cell_of(p)]++)] = p;
}

void scan_rows(In<std::uint8_t> image, std::size_t width, Out<std::uint32_t> table) {
  for (std::size_t first = 0; first < image.size(); first += width) {
    std::uint32_t sum = 0;
    for (std::size_t i = first; i < first + width; ++i) table[i] = sum += image[i];
  }
}

void scan_columns(In<std::uint32_t> sums, std::size_t width, Out<std::uint32_t> table) {
  for (std::size_t i = 0; i < width; ++i) table[i] = sums[i];
  for (std::size_t i = width; i < sums.size(); ++i) table[i] = table[i - width] + sums[i];
}

void blur(In<std::uint32_t> table, int width, Out<std::uint8_t> blurred) {
  const int height = static_cast<int>(table.size()) / width;
  const auto index = [&](int row, int column) { return static_cast<unsigned>(row * width + column); };
  const auto sum_to = [&](int row, int column) { return row < 0 || column < 0 ? 0 : table[index(row, column)]; };
  for (int row = 0; row < height; ++row) {
    const int top = std::max(row - kRadius - 1, -1);
    const int bottom = std::min(row + kRadius, height - 1);
    for (int column = 0; column < width; ++column) {
      const int left = std::max(column - kRadius - 1, -1);
      const int right = std::min(column + kRadius, width - 1);
      const std::uint32_t sum = sum_to(bottom, right) - sum_to(top, right) - sum_to(bottom, left) + sum_to(top, left);
      const auto area = static_cast<std::uint32_t>((bottom - top) * (right - left));
      blurred[index(row, column)] = static_cast<std::uint8_t>(sum / area);
    }
  }
}

std::size_t compact(In<Spark> sparks, Out<Spark> survivors) {
  std::size_t count = 0;
  for (const Spark& p : sparks) {
    if (!p.spent && p.x * p.x + p.y * p.y < 1) survivors[count++] = p;
  }
  return count;
}

float conjugate_gradients(float rr, Out<float> x, Out<float> r, Out<float> p, Out<float> ap) {
  const std::size_t n = x.size();
  double pap = 0;
  for (std::size_t i = 0; i < n; ++i) {
    ap[i] = 2 * p[i] - (i > 0 ? p[i - 1] : 0) - (i + 1 < n ? p[i + 1] : 0);
    pap += p[i] * ap[i];
  }
  const auto alpha = static_cast<float>(rr / pap);
  double next_rr = 0;
  for (std::size_t i = 0; i < n; ++i) {
    x[i] += alpha * p[i];
    r[i] -= alpha * ap[i];
    next_rr += r[i] * r[i];
  }
  const auto beta = static_cast<float>(next_rr / rr);
  for (std::size_t i = 0; i < n; ++i) p[i] = r[i] + beta * p[i];
  return static_cast<float>(next_rr);
}

void lex(In<char> text, Out<std::uint8_t> states) {
  State state = outside;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (state == escaped) {
      state = inside;
    } else if (text[i] == '"') {
      state = state == inside ? outside : inside;
    } else if (text[i] == '\\' && state == inside) {
      state = escaped;
    }
    states[i] = state;
  }
}

void bracket_depths(In<char> text, In<std::uint8_t> states, Out<int> depths) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if ((states[i] & 3) == outside) depth += int{c == '[' || c == '{'} - int{c == ']' || c == '}'};
    depths[i] = depth;
  }
}

void moving_average(In<float> x, float alpha, Out<float> average) {
  float y = 0;
  for (std::size_t i = 0; i < x.size(); ++i) average[i] = y = (1 - alpha) * y + alpha * x[i];
}

void discounted_returns(In<float> rewards, In<std::uint8_t> ends, float gamma, Out<float> returns) {
  float y = 0;
  for (std::size_t i = rewards.size(); i-- > 0;) returns[i] = y = rewards[i] + (ends[i] != 0 ? 0 : gamma * y);
}

void running_max(In<float> x, Out<float> y) {
  float greatest = x[0];
  for (std::size_t i = 0; i < x.size(); ++i) y[i] = greatest = std::max(greatest, x[i]);
}

void pick(In<float> cumulative, In<float> draws, Out<std::size_t> picks) {
  for (std::size_t i = 0; i < draws.size(); ++i) {
    const auto above = std::upper_bound(cumulative.begin(), cumulative.end() - 1, draws[i] * cumulative.back());
    picks[i] = static_cast<std::size_t>(above - cumulative.begin());
  }
}

void softmax(In<upsweep::half> x, std::size_t length, Out<upsweep::half> y) {
  std::vector<float> row(length);
  for (std::size_t first = 0; first < x.size(); first += length) {
    for (std::size_t i = 0; i < length; ++i) row[i] = static_cast<float>(std::bit_cast<Half>(x[first + i]));
    const float greatest = std::ranges::max(row);
    float sum = 0;
    for (float& item : row) sum += item = std::exp(item - greatest);
    for (std::size_t i = 0; i < length; ++i)
      y[first + i] = std::bit_cast<upsweep::half>(static_cast<Half>(row[i] / sum));
  }
}

void spmv(In<int> offsets, In<std::size_t> columns, In<float> values, In<float> x, Out<float> y) {
  for (std::size_t row = 0; row < y.size(); ++row) {
    const auto end = static_cast<std::size_t>(offsets[row + 1]);
    float sum = 0;
    for (auto k = static_cast<std::size_t>(offsets[row]); k < end; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

float variance(In<float> samples) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const float sample : samples) {
    const double gap = sample - mean;
    mean += gap / ++count;
    squares += gap * (sample - mean);
  }
  return static_cast<float>(squares / count);
}

}  // namespace bench::serial
