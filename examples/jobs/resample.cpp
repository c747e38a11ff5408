// Weighted resampling, as in a particle filter: a cumulative distribution, then a binary search for each draw.

#include <tuple>

#include "job.hpp"

int main() try {
  const std::size_t n = 5000;
  // Whole weights have exact sums in any order, so the host must pick the very same items. Those of 0 are never picked.
  std::vector<float> host_weights = job::random(n, 10.F);
  for (float& weight : host_weights) weight = std::floor(weight);
  const std::vector<float> host_draws = job::random(2000, 1.F);

  const up::Queue q;
  const auto weights = q.upload(host_weights);
  const auto draws = q.upload(host_draws);
  const auto cumulative = q.allocate<float>(n);
  const auto picks = q.allocate<std::size_t>(draws.size());

  up::inclusive_scan(q, weights, cumulative);
  // With other weights, rounding can make a sum fall below the one before, which would mislead the search.
  up::inclusive_scan(q, cumulative, cumulative, up::max);
  up::map(q, draws, picks, [&](auto draw) {
    const auto target = draw * cumulative[n - 1];
    const auto is_open = [](auto low, auto high) { return low < high; };
    const auto halve = [&](auto low, auto high) {
      const auto middle = (low + high) / 2;
      return up::select(cumulative[middle] <= target, std::tuple(middle + 1, high), std::tuple(low, middle));
    };
    return std::get<0>(up::loop(std::tuple(std::size_t{0}, n - 1), is_open, halve));
  });

  float total = 0;
  for (const float weight : host_weights) total += weight;
  std::vector<std::size_t> expected;
  for (const float draw : host_draws) {
    std::size_t pick = 0;
    for (float sum = host_weights[0]; sum <= draw * total;) sum += host_weights[++pick];
    expected.push_back(pick);
  }
  return job::report("weighted resampling", q, q.download(picks) == expected);
} catch (const up::Error& error) {
  return job::report(error);
}
