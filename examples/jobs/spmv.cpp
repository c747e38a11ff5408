// A sparse matrix in CSR form: its row offsets from the rows' counts, then its product with a vector.

#include <numeric>

#include "job.hpp"

int main() try {
  const std::size_t n = 3000;
  const std::vector<int> host_counts = job::random(n, 20);  // some rows are empty
  const std::size_t entries = std::accumulate(host_counts.begin(), host_counts.end(), std::size_t{0});
  const std::vector<std::size_t> host_columns = job::random(entries, n);
  const std::vector<float> host_values = job::random(entries, 1.F);
  const std::vector<float> host_x = job::random(n, 1.F);

  const up::Queue q;
  const auto counts = q.upload(host_counts);
  const auto columns = q.upload(host_columns);
  const auto values = q.upload(host_values);
  const auto x = q.upload(host_x);
  const auto offsets = q.allocate<int>(n + 1);  // the extra item gets the total
  const auto y = q.allocate<float>(n);

  up::exclusive_scan(q, counts, offsets);
  const auto products = values * up::transform(columns, [x](auto column) { return x[column]; });
  up::reduce(q, up::by_offsets(products, offsets), y);

  std::vector<double> expected(n);
  for (std::size_t row = 0, k = 0; row < n; ++row) {
    for (int left = host_counts[row]; left > 0; --left, ++k) expected[row] += host_values[k] * host_x[host_columns[k]];
  }
  return job::report("sparse matrix times vector", q, job::near(q.download(y), expected, 1e-6));
} catch (const up::Error& error) {
  return job::report(error);
}
