#include "scenarios/matrices_serial.hpp"

#include <algorithm>
#include <cmath>

namespace bench::serial {

void softmax_of_floats(In<float> x, std::size_t length, Out<float> y) {
  for (std::size_t first = 0; first < x.size(); first += length) {
    const float* __restrict const in = &x[first];
    float* __restrict const out = &y[first];
    float greatest = in[0];
    for (std::size_t i = 0; i < length; ++i) greatest = std::max(greatest, in[i]);
    float sum = 0;
    for (std::size_t i = 0; i < length; ++i) sum += out[i] = std::exp(in[i] - greatest);
    for (std::size_t i = 0; i < length; ++i) out[i] /= sum;
  }
}

void rms_norm(In<float> x, std::size_t length, float epsilon, Out<float> y) {
  for (std::size_t first = 0; first < x.size(); first += length) {
    float squares = 0;
    for (const float item : x.subspan(first, length)) squares += item * item;
    const float scale = 1 / std::sqrt(squares / static_cast<float>(length) + epsilon);
    for (std::size_t i = first; i < first + length; ++i) y[i] = x[i] * scale;
  }
}

void layer_norm(In<float> x, In<float> gains, In<float> biases, float epsilon, Out<float> y) {
  const std::size_t length = gains.size();
  for (std::size_t first = 0; first < x.size(); first += length) {
    float mean = 0;
    for (const float item : x.subspan(first, length)) mean += item;
    mean /= static_cast<float>(length);
    float squares = 0;
    for (const float item : x.subspan(first, length)) squares += (item - mean) * (item - mean);
    const float scale = 1 / std::sqrt(squares / static_cast<float>(length) + epsilon);
    for (std::size_t i = 0; i < length; ++i) y[first + i] = (x[first + i] - mean) * scale * gains[i] + biases[i];
  }
}

void transpose(In<float> x, std::size_t width, Out<float> y) {
  constexpr std::size_t kSide = 32;
  const std::size_t height = x.size() / width;
  for (std::size_t top = 0; top < height; top += kSide) {
    for (std::size_t left = 0; left < width; left += kSide) {
      for (std::size_t column = left; column < std::min(left + kSide, width); ++column) {
        for (std::size_t row = top; row < std::min(top + kSide, height); ++row)
          y[column * height + row] = x[row * width + column];
      }
    }
  }
}

}  // namespace bench::serial
