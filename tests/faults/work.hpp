// One call of each kind, and a trial of it in which something fails.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <upsweep/upsweep.hpp>
#include <vector>

#include "countdown.hpp"

namespace upsweep::test {

using Items = std::vector<std::uint32_t>;

/// What the calls work on.
struct Work {
  Work(const Device& device, std::size_t count);

  Queue q;
  Items items;
  Buffer<std::uint32_t> in;
  Buffer<std::uint32_t> out;
  Buffer<std::uint32_t> offsets;
  Carry<std::uint32_t> carry;
  Carry<float> exact_carry;
  std::vector<Queue> queues;  ///< These three are shards.
  std::vector<Buffer<std::uint32_t>> ins;
  std::vector<Buffer<std::uint32_t>> outs;
};

struct Step {
  const char* name;
  void (*run)(Work& work);  ///< It writes only to `out`, or reorders `in`, and may be repeated.
};

std::span<const Step> steps();
const Step& step_named(std::string_view name);

/// A map of `in` to `out` with a kernel for each `variant`, though all have one source. Its tape has over `nodes`.
void copy_in_variant(const Work& work, std::size_t variant, std::size_t nodes = 0);

/// Runs the step with the operation after `successes` others failing. An error must have the code, and leave the input
/// as it was, and the step must then succeed. Returns whether the step got as far as the failure.
bool attempt(const Step& step, Work& work, Countdown& countdown, std::int64_t successes, Errc code);

}  // namespace upsweep::test
