// Maps of rows that read the rows' own totals.

#include <fmt/core.h>

#include "scenarios/matrices_serial.hpp"
#include "scenarios/race.hpp"

namespace bench {
namespace {

constexpr float kEpsilon = 1e-5F;
/// The serial loops add in another order.
constexpr float kTolerance = 2e-4F;

struct Matrix {
  Matrix(const up::Queue& q, std::size_t bytes, std::size_t most_length, std::size_t most_height)
      : length(std::min(most_length, bytes / 4)),
        height(std::min(most_height, bytes / 4 / length)),
        x(Twins<float>::input(q, random_floats(q, height * length))),
        y(Twins<float>::output(q, height * length)) {}

  template <class Items, class Serial>
  [[nodiscard]] Trial race_with(const up::Queue& q, const Items& items, const Serial& serial, float scale = 0) const {
    return race(
        q, 8 * height * length, [q, items, out = y.buffer] { up::map(q, items, out); }, serial,
        nearly(y, kTolerance, scale));
  }

  std::size_t length;
  std::size_t height;
  Twins<float> x;
  Twins<float> y;
};

auto mean_of(const auto& x, std::size_t length) { return up::totals(up::rows(x, length)) / static_cast<float>(length); }

auto normalised(const auto& x, std::size_t length) {
  return x * up::per_row(1 / up::sqrt(mean_of(x * x, length) + kEpsilon), length);
}

Trial float_softmax(const up::Queue& q, std::size_t bytes, std::size_t length, std::size_t most_height) {
  const Matrix m(q, bytes, length, most_height);
  return m.race_with(q, softmax_of(m.x.buffer, m.length),
                     [m] { serial::softmax_of_floats(m.x.twin, m.length, m.y.twin); });
}

Trial rms_norm(const up::Queue& q, std::size_t bytes, std::size_t length) {
  const Matrix m(q, bytes, length, SIZE_MAX);
  return m.race_with(q, normalised(m.x.buffer, m.length),
                     [m] { serial::rms_norm(m.x.twin, m.length, kEpsilon, m.y.twin); });
}

Trial layer_norm(const up::Queue& q, std::size_t bytes, std::size_t length) {
  const Matrix m(q, bytes, length, SIZE_MAX);
  const auto gains = Twins<float>::input(q, random_floats(q, m.length, 1));
  const auto biases = Twins<float>::input(q, random_floats(q, m.length, 2));
  const auto centred = m.x.buffer - up::per_row(mean_of(m.x.buffer, m.length), m.length);
  return m.race_with(
      q,
      normalised(centred, m.length) * up::per_column(gains.buffer, m.height) + up::per_column(biases.buffer, m.height),
      [=] { serial::layer_norm(m.x.twin, gains.twin, biases.twin, kEpsilon, m.y.twin); }, 1);
}

}  // namespace

std::vector<Scenario> totals_scenarios() {
  std::vector<Scenario> scenarios;
  for (const std::size_t length : {128U, 197U, 1000U, 4096U, 16384U})
    scenarios.push_back(scenario(fmt::format("totals/softmax/{}", length), float_softmax, length, SIZE_MAX));
  scenarios.push_back(scenario("totals/softmax/50257", float_softmax, 50257U, 4096U));
  for (const std::size_t length : {128U, 4096U, 16384U})
    scenarios.push_back(scenario(fmt::format("totals/rms_norm/{}", length), rms_norm, length));
  for (const std::size_t length : {768U, 4096U})
    scenarios.push_back(scenario(fmt::format("totals/layer_norm/{}", length), layer_norm, length));
  return scenarios;
}

}  // namespace bench
