// The mean and variance in one pass, by Welford's method in the form that merges two sets of samples.

#include "job.hpp"

namespace {

struct Moments {
  int count;
  float mean;
  float squares;  ///< The sum of squared distances from the mean.
};
UPSWEEP_STRUCT(Moments, count, mean, squares);

}  // namespace

int main() try {
  // So far from zero that the mean of the squares, less the square of the mean, would have no right digit in a float.
  std::vector<float> host = job::random(50'000, 1.F);
  for (float& sample : host) sample += 1000;

  const up::Queue q;
  const auto samples = q.upload(host);

  const auto singles = up::transform(samples, [](auto sample) { return up::make<Moments>(1, sample, 0); });
  const auto merge = [](auto a, auto b) {
    const auto count = a.count + b.count;
    const auto gap = b.mean - a.mean;
    const auto shift = gap * b.count / count;
    return up::make<Moments>(count, a.mean + shift, a.squares + b.squares + gap * shift * a.count);
  };
  const Moments all = up::reduce(q, singles, merge).get();
  const float variance = all.squares / static_cast<float>(all.count);

  const auto n = static_cast<double>(host.size());
  double expected_mean = 0;
  double expected_variance = 0;
  for (const float sample : host) expected_mean += sample / n;
  for (const float sample : host) expected_variance += (sample - expected_mean) * (sample - expected_mean) / n;
  return job::report(
      "mean and variance", q,
      job::near<float>({all.mean}, {expected_mean}, 1e-6) && job::near<float>({variance}, {expected_variance}, 1e-4));
} catch (const up::Error& error) {
  return job::report(error);
}
