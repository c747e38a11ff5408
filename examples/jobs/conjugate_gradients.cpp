// Solves A x = b by conjugate gradients, where A has 3 on its diagonal and -1 beside it. The step sizes stay on the
// device, so the host never waits inside an iteration.

#include "job.hpp"

namespace {

/// Gaussian elimination, which for three diagonals is one sweep each way.
std::vector<double> solve_on_host(const std::vector<float>& b) {
  std::vector<double> x(b.begin(), b.end());
  std::vector<double> diagonal(b.size(), 3);
  for (std::size_t i = 1; i < x.size(); ++i) {
    diagonal[i] -= 1 / diagonal[i - 1];
    x[i] += x[i - 1] / diagonal[i - 1];
  }
  x.back() /= diagonal.back();
  for (std::size_t i = x.size() - 1; i-- > 0;) x[i] = (x[i] + x[i + 1]) / diagonal[i];
  return x;
}

}  // namespace

int main() try {
  const std::size_t n = 10'000;
  const std::vector<float> b = job::random(n, 1.F);

  const up::Queue q;
  const auto x = q.allocate<float>(n);
  const auto r = q.upload(b);  // the residual
  const auto p = q.upload(b);  // the direction
  const auto ap = q.allocate<float>(n);
  up::fill(q, x, 0);

  auto rr = up::reduce(q, r * r);
  for (int iteration = 0; iteration < 20; ++iteration) {
    up::map(q, up::iota(n), ap, [&](auto i) { return 3 * p[i] - p.at_or(i - 1, 0) - p.at_or(i + 1, 0); });
    const auto alpha = rr / up::reduce(q, p * ap);
    up::map(q, up::zip(x + alpha * p, r - alpha * ap), up::zip(x, r));
    const auto next_rr = up::reduce(q, r * r);
    up::map(q, r + next_rr / rr * p, p);
    rr = next_rr;
  }

  return job::report("conjugate gradients", q, job::near(q.download(x), solve_on_host(b), 1e-5));
} catch (const up::Error& error) {
  return job::report(error);
}
