// The steps of the programs in examples/jobs, as plain loops like those of loops_serial.hpp.
#pragma once

#include <upsweep/half.hpp>

#include "scenarios/loops_serial.hpp"

namespace bench::serial {

struct Particle {
  float x, y, mass;
};

constexpr unsigned kSide = 32;
constexpr unsigned kCells = kSide * kSide;

void count_cells(In<Particle> particles, Out<int> counts);
void weigh_cells(In<Particle> particles, Out<float> masses);
void sort_by_cell(In<Particle> particles, Out<Particle> binned);

constexpr int kRadius = 4;

void scan_rows(In<std::uint8_t> image, std::size_t width, Out<std::uint32_t> table);
void scan_columns(In<std::uint32_t> sums, std::size_t width, Out<std::uint32_t> table);
void blur(In<std::uint32_t> table, int width, Out<std::uint8_t> blurred);

struct Spark {
  float x, y;
  bool spent;
  std::uint64_t id;
};

/// Returns how many are left.
std::size_t compact(In<Spark> sparks, Out<Spark> survivors);

/// One iteration, for a matrix with 2 on its diagonal and -1 beside it. Takes and returns the square of the residual.
float conjugate_gradients(float rr, Out<float> x, Out<float> r, Out<float> p, Out<float> ap);

enum State : std::uint8_t { outside, inside, escaped };

void lex(In<char> text, Out<std::uint8_t> states);
/// Only the lowest two bits of a state count.
void bracket_depths(In<char> text, In<std::uint8_t> states, Out<int> depths);

void moving_average(In<float> x, float alpha, Out<float> average);
void discounted_returns(In<float> rewards, In<std::uint8_t> ends, float gamma, Out<float> returns);

void running_max(In<float> x, Out<float> y);
void pick(In<float> cumulative, In<float> draws, Out<std::size_t> picks);

void softmax(In<upsweep::half> x, std::size_t length, Out<upsweep::half> y);

void spmv(In<int> offsets, In<std::size_t> columns, In<float> values, In<float> x, Out<float> y);

float variance(In<float> samples);

}  // namespace bench::serial
