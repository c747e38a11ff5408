// Careful loops over matrices, on one thread. They are built as the CPU's other peers are, and with fast maths too.
#pragma once

#include "scenarios/loops_serial.hpp"

namespace bench::serial {

void softmax_of_floats(In<float> x, std::size_t length, Out<float> y);
void rms_norm(In<float> x, std::size_t length, float epsilon, Out<float> y);
void layer_norm(In<float> x, In<float> gains, In<float> biases, float epsilon, Out<float> y);

/// In blocks that fit in the first-level cache. `x` has rows of `width` items.
void transpose(In<float> x, std::size_t width, Out<float> y);

}  // namespace bench::serial
