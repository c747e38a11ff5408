// Scans with heavy operators, wide items and a middle axis.

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <upsweep/reference.hpp>

#include "scenarios/data.hpp"
#include "scenarios/scenario.hpp"

namespace bench {
namespace {

/// Rigid motions in space.
struct Motion {
  float xx, xy, xz, x, yx, yy, yz, y, zx, zy, zz, z;
};
UPSWEEP_STRUCT(Motion, xx, xy, xz, x, yx, yy, yz, y, zx, zy, zz, z);

struct Sums6 {
  float a, b, c, d, e, f;
};
UPSWEEP_STRUCT(Sums6, a, b, c, d, e, f);

constexpr auto kLogAddExp = [](auto a, auto b) { return up::max(a, b) + up::log1p(up::exp(-up::abs(a - b))); };

constexpr auto kMove = [](auto q, auto p) {
  const auto row = [&](auto x, auto y, auto z, auto shift) {
    return std::tuple(x * q.xx + y * q.yx + z * q.zx, x * q.xy + y * q.yy + z * q.zy, x * q.xz + y * q.yz + z * q.zz,
                      x * q.x + y * q.y + z * q.z + shift);
  };
  return std::apply([](auto... fields) { return up::make<Motion>(fields...); },
                    std::tuple_cat(row(p.xx, p.xy, p.xz, p.x), row(p.yx, p.yy, p.yz, p.y), row(p.zx, p.zy, p.zz, p.z)));
};

/// A row-major array, as its extents before, along and after one axis.
struct Shape {
  std::size_t outer;
  std::size_t length;
  std::size_t inner;

  [[nodiscard]] std::size_t size() const { return outer * length * inner; }
  /// As much of it as so many items fill.
  [[nodiscard]] Shape within(std::size_t items) const {
    const std::size_t width = std::min(inner, items);
    const std::size_t height = std::min(length, items / width);
    return {std::min(outer, items / width / height), height, width};
  }
};

constexpr std::size_t kAny = SIZE_MAX;

template <class T, class Op>
std::vector<T> scanned(std::vector<T> items, Shape shape, const Op& op) {
  for_each_index(shape.outer * shape.inner, 16, [&](std::size_t number) {
    T* const first = &items[number / shape.inner * shape.length * shape.inner + number % shape.inner];
    std::vector<T> line(shape.length);
    for (std::size_t i = 0; i < shape.length; ++i) line[i] = first[i * shape.inner];
    line = up::reference::inclusive_scan(line, op);
    for (std::size_t i = 0; i < shape.length; ++i) first[i * shape.inner] = line[i];
  });
  return items;
}

template <class In>
auto along(const In& items, Shape shape) {
  return up::along(items, {shape.outer, shape.length, shape.inner}, 1);
}

template <class T, class Op>
Trial scan_of(const up::Queue& q, const up::Buffer<T>& x, Shape shape, const Op& op) {
  const auto y = q.allocate<T>(x.size());
  const auto call = [=] { up::inclusive_scan(q, along(x, shape), y, op); };
  return {2 * x.size() * sizeof(T), call, [=] {
            call();
            return difference_of(q, y, scanned(q.download(x), shape, op));
          }};
}

template <class T, class Item, class Op>
Scenario scan_of_structs(const char* name, const Item& item, const Op& op) {
  return {name, [=](const up::Queue& q, std::size_t bytes) {
            const std::size_t count = std::max<std::size_t>(bytes / sizeof(T), 1);
            return scan_of(q, tabulated<T>(q, count, item), {1, count, 1}, op);
          }};
}

Trial log_sum_exp(const up::Queue& q, Shape shape) {
  const auto x = random_floats(q, shape.size());
  const auto y = q.allocate<float>(x.size());
  Trial trial = scan_of(q, x, shape, kLogAddExp);
  const auto twice = [](auto v) { return kLogAddExp(kLogAddExp(v, 0.25F * v), 0.5F * v); };
  trial.yardsticks = {{"a map with it twice", [=] { up::map(q, x, y, twice); }}};
  return trial;
}

Trial built_in_log_sum_exp(const up::Queue& q, Shape shape) {
  return scan_of(q, random_floats(q, shape.size()), shape, up::logaddexp);
}

Trial recurrence(const up::Queue& q, Shape shape) {
  const auto a = random_floats(q, shape.size());
  const auto b = random_floats(q, shape.size(), 1);
  const auto h = q.allocate<float>(shape.size());
  const auto call = [=] { up::inclusive_scan(q, along(up::zip(a, b), shape), up::zip(up::discard, h), kCompose); };
  return {3 * h.size() * sizeof(float), call, [=] {
            call();
            std::vector<std::tuple<float, float>> steps(h.size());
            std::vector<float> right = q.download(b);
            std::ranges::transform(q.download(a), right, steps.begin(),
                                   [](float p, float r) { return std::tuple(p, r); });
            std::ranges::transform(scanned(std::move(steps), shape, kCompose), right.begin(),
                                   [](auto step) { return std::get<1>(step); });
            return difference_of(q, h, right);
          }};
}

Trial sums(const up::Queue& q, Shape shape) { return scan_of(q, random_floats(q, shape.size()), shape, std::plus<>()); }

Scenario shaped(std::string name, Trial (*prepare)(const up::Queue&, Shape), Shape most, std::size_t item_bytes) {
  return {std::move(name),
          [=](const up::Queue& q, std::size_t bytes) { return prepare(q, most.within(bytes / item_bytes)); }};
}

}  // namespace

std::vector<Scenario> scan_scenarios() {
  std::vector<Scenario> scenarios = {
      shaped("heavy/scan", log_sum_exp, {1, kAny, 1}, 4),
      shaped("heavy/rows/4096", log_sum_exp, {kAny, 4096, 1}, 4),
      shaped("heavy/columns/4096", log_sum_exp, {1, kAny, 4096}, 4),
      shaped("heavy/logaddexp", built_in_log_sum_exp, {1, kAny, 1}, 4),
      shaped("heavy/logaddexp/4096", built_in_log_sum_exp, {kAny, 4096, 1}, 4),
      shaped("axis/recurrence/rows", recurrence, {kAny, 8192, 1}, 8),
      scan_of_structs<Sums6>(
          "wide/24",
          [](auto i) {
            const auto v = random_float(i);
            return up::make<Sums6>(v, 2 * v, 3 * v, 4 * v, 5 * v, 6 * v);
          },
          [](auto p, auto q) {
            return up::make<Sums6>(p.a + q.a, p.b + q.b, p.c + q.c, p.d + q.d, p.e + q.e, p.f + q.f);
          }),
      scan_of_structs<Motion>(
          "wide/48",
          [](auto i) {
            // Quarter turns keep the products from growing or vanishing.
            const auto turns = up::cast<float>(scrambled(i, 1) & 1U);
            const auto v = random_float(i);
            const auto zero = 0 * turns;
            return up::make<Motion>(1 - turns, -turns, zero, v, turns, 1 - turns, zero, 2 * v, zero, zero, zero + 1,
                                    -v);
          },
          kMove),
  };
  for (const std::size_t width : {2048U, 4096U}) {
    scenarios.push_back(shaped(fmt::format("axis/scan/{}", width), sums, {kAny, 8192, width}, 4));
    scenarios.push_back(shaped(fmt::format("axis/recurrence/{}", width), recurrence, {kAny, 8192, width}, 8));
  }
  return scenarios;
}

}  // namespace bench
