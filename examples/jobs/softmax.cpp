// The softmax of each row of a matrix of `half`. The arithmetic is in `float`.

#include "job.hpp"

int main() try {
  const std::size_t height = 50;
  const std::size_t length = 300;
  std::vector<up::half> host;
  // exp overflows a float for these, unless the row's maximum is taken off first.
  for (const float logit : job::random(height * length, 4.F)) host.emplace_back(100 + logit);

  const up::Queue q;
  const auto x = q.upload(host);
  const auto y = q.allocate<up::half>(x.size());

  const auto maxima = up::totals(up::rows(x, length), up::max);
  const auto weights = up::exp(x - up::per_row(maxima, length));
  up::map(q, weights / up::per_row(up::totals(up::rows(weights, length)), length), y);  // the only kernel

  std::vector<double> expected;
  for (std::size_t first = 0; first < host.size(); first += length) {
    const auto weight = [&](std::size_t i) { return std::exp(double{static_cast<float>(host[first + i])}); };
    double sum = 0;
    for (std::size_t i = 0; i < length; ++i) sum += weight(i);
    for (std::size_t i = 0; i < length; ++i) expected.push_back(weight(i) / sum);
  }
  return job::report("row softmax", q, job::near(q.download(y), expected, 5e-4));  // a half has 11 bits
} catch (const up::Error& error) {
  return job::report(error);
}
