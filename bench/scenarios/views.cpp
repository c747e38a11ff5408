// Transposes, sub-matrices, counts that are on the device, and random numbers.

#include <cmath>
#include <upsweep/reference.hpp>

#include "scenarios/matrices_serial.hpp"
#include "scenarios/race.hpp"

namespace bench {
namespace {

enum class Call : std::uint8_t { map, reduce, scan };

std::size_t side_of(std::size_t bytes) { return std::bit_floor(static_cast<std::size_t>(std::sqrt(bytes / 4))); }

/// Each side is so much less than a power of two.
Trial transpose(const up::Queue& q, std::size_t bytes, bool writes_across, std::size_t less) {
  const std::size_t width = side_of(bytes) - less;
  const std::size_t height = bytes / 4 / side_of(bytes) - less;
  const auto x = Twins<float>::input(q, random_floats(q, height * width));
  const auto y = Twins<float>::output(q, height * width);
  const auto ours = [=] {
    if (writes_across) {
      up::map(q, x.buffer, up::transposed(y.buffer, width, height));  // NOLINT(readability-suspicious-call-argument)
    } else {
      up::map(q, up::transposed(x.buffer, height, width), y.buffer);
    }
  };
  return race(q, 8 * height * width, ours, [=] { serial::transpose(x.twin, width, y.twin); }, y);
}

/// A reduce writes to `total`.
void make(Call call, const up::Queue& q, const auto& in, const auto& out, const up::Buffer<float>& total) {
  if (call == Call::map) up::map(q, in, out);
  if (call == Call::reduce) up::reduce(q, in, total);
  if (call == Call::scan) up::inclusive_scan(q, in, out);
}

/// Sets a call on views beside the same call on buffers of its `count` items.
Trial beside_plain(const up::Queue& q, Call call, const auto& in, const auto& out, std::size_t count) {
  const auto x = q.allocate<float>(in.size());
  const auto y = q.allocate<float>(in.size());
  const auto total = q.allocate<float>(1);
  up::map(q, in, x);
  const auto ours = [=] { make(call, q, in, out, total); };
  const auto check = [=] {
    ours();
    const std::vector<float> items = q.download(x.slice(0, count));
    if (call == Call::reduce) return difference_of(q, total, {up::reference::reduce(items)});
    up::map(q, out, y);
    return difference_of(q, y.slice(0, count), call == Call::map ? items : up::reference::inclusive_scan(items));
  };
  return {(call == Call::reduce ? 4 : 8) * count,
          ours,
          check,
          {{"the plain call", [=] { make(call, q, x.slice(0, count), y.slice(0, count), total); }}}};
}

/// A matrix without a border of so many items.
Trial sub_matrix(const up::Queue& q, std::size_t bytes, Call call, std::size_t most_border) {
  const std::size_t pitch = side_of(bytes);
  const std::size_t border = std::min(most_border, pitch / 4);
  const std::size_t height = bytes / 4 / pitch;
  const auto inside = [&](const up::Buffer<float>& whole) {
    return up::strided(whole, {height - 2 * border, pitch - 2 * border}, {pitch, 1}, border * pitch + border);
  };
  const auto in = inside(random_floats(q, height * pitch));
  return beside_plain(q, call, in, inside(q.allocate<float>(height * pitch)), in.size());
}

Trial counted(const up::Queue& q, std::size_t bytes, Call call, std::size_t share) {
  const auto x = random_floats(q, bytes / 4);
  const std::size_t count = std::max<std::size_t>(x.size() / share, 1);
  return beside_plain(q, call, up::first(x, up::evaluate(q, count)), q.allocate<float>(x.size()), count);
}

/// The host works out only some of the numbers.
template <class Draw>
Trial draws(const up::Queue& q, std::size_t bytes, Draw draw) {
  const auto y = q.allocate<float>(bytes / 4);
  const auto call = [=] { up::map(q, draw(up::iota(y.size())), y); };
  return {4 * y.size(), call, [=] {
            call();
            std::vector<float> right(std::min<std::size_t>(y.size(), 1000));
            const std::size_t first = y.size() - right.size();
            for (std::size_t i = 0; i < right.size(); ++i) right[i] = draw(first + i);
            return difference_of(q, y.slice(first, right.size()), right);
          }};
}

constexpr auto kUniform = [](auto i) { return up::random::uniform<float>(42, i); };
constexpr auto kNormal = [](auto i) { return up::random::normal<float>(42, i); };

}  // namespace

std::vector<Scenario> view_scenarios() {
  std::vector<Scenario> scenarios = {scenario("view/transposed/from", transpose, false, 0U),
                                     scenario("view/transposed/to", transpose, true, 0U),
                                     scenario("view/transposed/from/odd", transpose, false, 1U),
                                     scenario("view/transposed/to/odd", transpose, true, 1U),
                                     scenario("random/uniform", draws<decltype(kUniform)>, kUniform),
                                     scenario("random/normal", draws<decltype(kNormal)>, kNormal)};
  for (const auto& [name, call] :
       {std::pair<std::string, Call>{"map", Call::map}, {"reduce", Call::reduce}, {"scan", Call::scan}}) {
    scenarios.push_back(scenario("view/pitched/" + name, sub_matrix, call, 64U));
    scenarios.push_back(scenario("view/pitched/" + name + "/odd", sub_matrix, call, 1U));
    scenarios.push_back(scenario("first/" + name + "/all", counted, call, 1U));
    scenarios.push_back(scenario("first/" + name + "/tenth", counted, call, 10U));
  }
  return scenarios;
}

}  // namespace bench
