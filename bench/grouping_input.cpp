#include "grouping_input.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "host.hpp"
#include "random.hpp"

namespace bench {
namespace {

/// From 0 to 1, and never 1.
double share_at(std::uint64_t index) { return (uniform(index) + 1) / 2; }

/// By Box and Muller's method. Its functions are quicker in `float`, and the root still fills a `double` with digits.
double normal(std::size_t i) {
  const double radius = std::sqrt(-2.0 * std::log(static_cast<float>(1 - share_at(2 * i))));
  const float cosine = std::cos(static_cast<float>(std::numbers::pi * share_at(2 * i + 1)));
  return std::trunc(radius * cosine * 0x1p64) * 0x1p-64;
}

double spread(std::size_t i) {
  const std::uint64_t bits = random_bits(2 * i);
  const double significand = 1 + static_cast<double>(bits >> 41U) * 0x1p-23;
  const auto scale = static_cast<double>(std::uint64_t{1} << random_bits(2 * i + 1) % 60);
  return significand * scale * (bits % 2 == 0 ? 0x1p-30 : -0x1p-30);
}

}  // namespace

void generate_values(const Task& task, std::span<std::byte> array) {
  const auto value = task.grouping.values == Values::spread ? spread : normal;
  if (task.needs_double()) {
    fill_with(items_of<double>(array), value);
  } else {
    fill_with(items_of<float>(array), value);
  }
}

void generate_indices(const Grouping& grouping, std::span<std::int32_t> indices) {
  constexpr std::uint64_t kSeed = std::uint64_t{1} << 48U;  // apart from the values' numbers
  const std::size_t bins = grouping.bins;
  switch (grouping.skew) {
    case Skew::even:
      fill_with(indices, [=](std::size_t i) { return (random_bits(kSeed + i) >> 32U) * bins >> 32U; });
      break;
    case Skew::same:
      fill_with(indices, [=](std::size_t) { return bins / 2; });
      break;
    case Skew::zipf:
      fill_with(indices, [=, logarithm = std::log(static_cast<double>(bins + 1))](std::size_t i) {
        return std::min(static_cast<std::size_t>(std::exp(logarithm * share_at(kSeed + i))), bins) - 1;
      });
      break;
  }
}

}  // namespace bench
