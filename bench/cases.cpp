#include "cases.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <limits>
#include <utility>

namespace bench {
namespace {

/// So many floats and their results fit in one core's L2 cache.
constexpr std::size_t kCachedItems = std::size_t{1} << 15;

// A reduce follows the scan whose prefixes check it.
void add_segmented_cases(std::size_t n, std::vector<Case>& cases) {
  const auto add_lines = [&](const char* name, const AnyWork& work, Cut cut, std::size_t width) {
    if (width <= n) cases.push_back({fmt::format("{}/{}", name, width), {work, n - n % width, 0, 0, cut, width}});
  };
  for (const std::size_t length :
       {3U, 4U, 32U, 100U, 1000U, 1001U, 1024U, 5000U, 9000U, 65'536U, 1'000'000U, 1U << 24U}) {
    add_lines("rows/scan", Scan<float>{}, Cut::rows, length);
    add_lines("rows/reduce", Reduce<float>{}, Cut::rows, length);
  }
  add_lines("rows/subtract", Map<float>{}, Cut::rows, 1000);
  for (const std::size_t width : {3U, 16U, 1024U, 65'536U}) {
    add_lines("columns/scan", Scan<float>{}, Cut::columns, width);
    add_lines("columns/reduce", Reduce<float>{}, Cut::columns, width);
  }

  if (n > std::numeric_limits<std::uint32_t>::max()) return;  // the offsets have 32 bits
  cases.push_back({"keys/scan", {Scan<float>{}, n, 0, 0, Cut::keys}});
  cases.push_back({"keys/reduce", {Reduce<float>{}, n, 0, 0, Cut::keys}});
  cases.push_back({"offsets/reduce/pareto", {Reduce<float>{}, n, 0, 0, Cut::offsets}});
}

}  // namespace

// Cases with the same input are neighbours, so that it is generated and uploaded once, and its prefixes found once.
std::vector<Case> all_cases(std::size_t bytes) {
  const std::size_t n = bytes / 4;
  std::vector<Case> cases = {
      {"scan/f32/inclusive", {Scan<float>{}, n}},
      {"scan/f32/exclusive", {ExclusiveScan<float>{}, n}},
      {"reduce/f32", {Reduce<float>{}, n}},
      {"map/f32", {Map<float>{}, n}},

      {"scan/f32/odd", {Scan<float>{}, n - 1}, "scan/f32/inclusive"},
      {"reduce/f32/odd", {Reduce<float>{}, n - 1}, "reduce/f32"},
      {"map/f32/odd", {Map<float>{}, n - 1}, "map/f32"},

      {"map/exp", {.work = Map<float>{}, .count = n, .algorithm = Algorithm::exp}, "map/f32"},
      {"copy_if/f32", {.work = Map<float>{}, .count = n, .algorithm = Algorithm::copy_if}},
      {"argmax/f32", {.work = Reduce<float>{}, .count = n, .algorithm = Algorithm::argmax}, "reduce/f32"},
      {"dot/f32", {.work = Reduce<float>{}, .count = n, .algorithm = Algorithm::dot}, "reduce/f32"},
  };

  for (const auto& [name, algorithm] :
       {std::pair("map/ops20", Algorithm::polynomial), std::pair("map/ops20/fma", Algorithm::polynomial_fma)}) {
    cases.push_back({name, {.work = Map<float>{}, .count = n, .algorithm = algorithm}, "map/f32"});
    if (n < kCachedItems) continue;
    cases.push_back(
        {fmt::format("{}/cached", name), {.work = Map<float>{}, .count = kCachedItems, .algorithm = algorithm}});
  }

  cases.push_back({"call/map", {Map<float>{}, 16}});
  cases.push_back({"call/reduce", {Reduce<float>{}, 16}});
  cases.push_back({"call/scan", {Scan<float>{}, 16}});

  for (unsigned power = 10; (n >> power) != 0; ++power) {
    cases.push_back({fmt::format("sweep/scan/{}", power), {Scan<float>{}, std::size_t{1} << power}});
  }
  for (unsigned power = 10; (n >> power) != 0; ++power) {
    cases.push_back({fmt::format("sweep/reduce/{}", power), {Reduce<float>{}, std::size_t{1} << power}});
  }

  add_segmented_cases(n, cases);

  const std::vector<Case> others = {
      {"scan/f32/offset", {Scan<float>{}, n, 1, 1}, "scan/f32/inclusive"},
      {"scan/f32/offset-in", {Scan<float>{}, n, 1, 0}, "scan/f32/inclusive"},
      {"reduce/f32/offset", {Reduce<float>{}, n, 1, 0}, "reduce/f32"},
      {"map/f32/offset", {Map<float>{}, n, 1, 1}, "map/f32"},
      {"map/f32/offset-in", {Map<float>{}, n, 1, 0}, "map/f32"},

      {"scan/f32/fused", {Scan<float, true>{}, n}, "scan/f32/inclusive"},
      {"reduce/f32/fused", {Reduce<float, true>{}, n}, "reduce/f32"},
      {"map/f32/fused", {Map<float, true>{}, n}, "map/f32"},

      {"scan/i32/inclusive", {Scan<std::int32_t>{}, n}},
      {"scan/i32/exclusive", {ExclusiveScan<std::int32_t>{}, n}},
      {"reduce/i32", {Reduce<std::int32_t>{}, n}},

      {"scan/f64/inclusive", {Scan<double>{}, bytes / 8}},
      {"scan/f64/exclusive", {ExclusiveScan<double>{}, bytes / 8}},
      {"reduce/f64", {Reduce<double>{}, bytes / 8}},

      {"scan/i64/inclusive", {Scan<std::int64_t>{}, bytes / 8}},
      {"scan/i64/exclusive", {ExclusiveScan<std::int64_t>{}, bytes / 8}},

      {"scan/affine", {Scan<Affine>{}, bytes / 8}},
      {"scan/half", {.work = Scan<float>{}, .count = bytes / 2, .algorithm = Algorithm::half}},
      {"scan/u8", {Scan<std::uint8_t>{}, bytes}},
  };
  cases.insert(cases.end(), others.begin(), others.end());
  return cases;
}

}  // namespace bench
