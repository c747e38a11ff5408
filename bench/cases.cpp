#include "cases.hpp"

#include <fmt/core.h>

#include <cstdint>

namespace bench {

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
  };

  for (unsigned power = 10; (n >> power) != 0; ++power) {
    cases.push_back({fmt::format("sweep/scan/{}", power), {Scan<float>{}, std::size_t{1} << power}});
  }
  for (unsigned power = 10; (n >> power) != 0; ++power) {
    cases.push_back({fmt::format("sweep/reduce/{}", power), {Reduce<float>{}, std::size_t{1} << power}});
  }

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
      {"scan/u8", {Scan<std::uint8_t>{}, bytes}},
  };
  cases.insert(cases.end(), others.begin(), others.end());
  return cases;
}

}  // namespace bench
