// Operators of many operations, which a GPU must use sparingly and compile few copies of.

#include <vector>

#include "support/segments.hpp"

namespace conformance {
namespace {

/// Like kMix, it shows any other order of evaluation.
constexpr auto kHeavy = [](auto a, auto b) {
  auto mixed = a;
  for (int round = 0; round < 10; ++round) mixed = kMix(mixed, b);
  return mixed;
};

DEVICE_TEST(HeavyOperators, FollowTheTreeOfAWholeArray) {
  const Cases all = cases(all_forms(), boundary_sizes(kManyTiles));
  const auto items = random_items<U32>(longest(all));
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(7, reference::inclusive_scan(items, kHeavy, 7U)), kHeavy, 7U));
}

DEVICE_TEST(HeavyOperators, FollowTheTreeOfEachLine) {
  for (const Segments& lines : {Segments::rows(1001, 100), Segments::rows(3, 20'000), Segments::columns(3001, 37)}) {
    const auto items = random_items<U32>(lines.size());
    for (const Form form : {Form::inclusive, Form::reduce}) {
      const Guarded<U32> y(q, lines.outputs(form));
      fold(q, form, lines.lines(q.upload(items)), y.buffer(), kHeavy);
      EXPECT_TRUE(y.holds(lines.expected(form, items, kHeavy))) << lines.describe();
    }
  }
}

}  // namespace
}  // namespace conformance
