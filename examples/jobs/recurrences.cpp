// Two recurrences y = a * (the last y) + b: an exponential moving average, and discounted returns, which run backwards.

#include <tuple>

#include "job.hpp"

int main() try {
  const std::size_t n = 20'000;
  const float alpha = 0.125F;
  const float gamma = 0.99F;
  const std::vector<float> host_rewards = job::random(n, 1.F);
  std::vector<bool> host_ends(n);  // the last step of each episode
  for (std::size_t i = 0; i < n; ++i) host_ends[i] = job::random(200) == 0;

  const up::Queue q;
  const auto rewards = q.upload(host_rewards);
  const auto ends = q.upload(host_ends);
  const auto average = q.allocate<float>(n);
  const auto returns = q.allocate<float>(n);

  // Two steps (a, b) in a row make one step, so a scan finds every y.
  const auto compose = [](auto first, auto second) {
    auto [a, b] = first;
    auto [c, d] = second;
    return std::tuple(a * c, b * c + d);
  };
  const auto smooth = up::transform(rewards, [alpha](auto reward) { return std::tuple(1 - alpha, alpha * reward); });
  up::inclusive_scan(q, smooth, up::zip(up::discard, average), compose);

  const auto discount = up::zip(up::select(ends, 0, gamma), rewards);
  up::inclusive_scan(q, up::reverse(discount), up::reverse(up::zip(up::discard, returns)), compose);

  std::vector<double> expected_average(n);
  std::vector<double> expected_returns(n);
  double y = 0;
  for (std::size_t i = 0; i < n; ++i) expected_average[i] = y = (1 - alpha) * y + alpha * host_rewards[i];
  y = 0;
  for (std::size_t i = n; i-- > 0;) expected_returns[i] = y = host_rewards[i] + (host_ends[i] ? 0 : gamma * y);
  return job::report(
      "moving average and discounted returns", q,
      job::near(q.download(average), expected_average, 1e-5) && job::near(q.download(returns), expected_returns, 1e-5));
} catch (const up::Error& error) {
  return job::report(error);
}
