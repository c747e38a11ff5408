// Each way to bin and group once, on little data, for simulators too slow to run the rest.

#include <vector>

#include "support/bins.hpp"
#include "support/hard_sums.hpp"
#include "support/true_sum.hpp"

namespace conformance {
namespace {

DEVICE_TEST(GroupSmoke, Histogram) {
  for (const std::size_t bins : Sizes{5, 3001, 70'001}) EXPECT_TRUE(is_counted(q, random_indices(5003, bins), bins));
}

DEVICE_TEST(GroupSmoke, ExactSums) {
  const auto items = long_sums<float>()[6];
  const auto x = q.upload(items);
  const float want = true_sum(items);
  EXPECT_TRUE(same_value(up::reduce(q, x, up::exact_sum).get(), want));
  const Guarded<float> y(q, 2);
  up::reduce(q, up::by_index(x, up::isnan(x)), y.buffer(), up::exact_sum);
  EXPECT_TRUE(y.holds({want, 0}));
}

DEVICE_TEST(GroupSmoke, SortedBins) {
  EXPECT_TRUE(bins_follow_the_tree(q, scattered({3, 0, 1100, 1, 70}), 5, {Form::reduce, true}));
}

DEVICE_TEST(GroupSmoke, BinsOfRows) {
  EXPECT_TRUE(bins_of_rows_follow_the_tree(q, scattered({9, 0, 70, 1}), 4, 3, {Form::reduce, true}));
}

}  // namespace
}  // namespace conformance
