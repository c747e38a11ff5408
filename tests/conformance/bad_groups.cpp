// What bins and groups refuse at the call, and what they report at the next wait.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "support/bins.hpp"
#include "support/refusals.hpp"

namespace conformance {
namespace {

DEVICE_TEST(BadGroups, SizesThatDiffer) {
  const Refusals t{q};
  const auto x = t.x.slice(0, 99);
  EXPECT_TRUE(t.refuses({"reduce", "99", "100"}, [&] { up::reduce(q, up::by_index(x, t.x), t.y); }));
  EXPECT_TRUE(t.refuses({"reduce", "99", "100"}, [&] { up::reduce(q, up::by_index(t.x, x), t.y, up::times); }));
  EXPECT_TRUE(t.refuses({"reduce", "99", "100"}, [&] { up::reduce(q, up::group_by(x, t.x), t.y); }));
  const auto refuses_scan = [&](const auto& groups) {
    return t.refuses({"exclusive_scan", "99", "100"}, [&] { up::exclusive_scan(q, groups, t.y); });
  };
  EXPECT_TRUE(refuses_scan(up::by_index(t.x, x)));
  EXPECT_TRUE(refuses_scan(up::by_index(x, x)));
  EXPECT_TRUE(refuses_scan(up::group_by(t.x, x)));
  EXPECT_TRUE(refuses_scan(up::group_by(x, x)));
}

DEVICE_TEST(BadGroups, RowsThatDoNotFit) {
  const Refusals t{q};
  const auto refuses = [&](const std::vector<std::string>& words, const auto& lines, std::size_t indices,
                           std::size_t outputs) {
    return t.refuses(words, [&] { up::reduce(q, up::by_index(lines, t.x.slice(0, indices)), t.y.slice(0, outputs)); });
  };
  EXPECT_TRUE(refuses({"reduce", "25", "24"}, up::rows(t.x, 4), 24, 8));
  EXPECT_TRUE(refuses({"reduce", "25", "100"}, up::rows(t.x, 4), 100, 8));
  EXPECT_TRUE(refuses({"reduce", "4", "9"}, up::rows(t.x, 4), 25, 9));
  EXPECT_TRUE(refuses({"reduce", "7", "100"}, up::rows(t.x, 7), 14, 7));
  EXPECT_TRUE(refuses({"reduce"}, up::rows(t.x, 0), 0, 0));
  EXPECT_TRUE(refuses({"reduce", "rows"}, up::columns(t.x, 10), 10, 10));
  EXPECT_TRUE(refuses({"reduce", "rows"}, up::along(t.x, {10, 10}, 1), 10, 10));
}

DEVICE_TEST(BadGroups, Overlap) {
  const Refusals t{q};
  const auto refuses_reduce = [&](const auto& groups, const up::Buffer<I32>& out) {
    if (auto result = t.refuses({"reduce", "overlap"}, [&] { up::reduce(q, groups, out); }); !result) return result;
    return t.refuses({"reduce", "overlap"}, [&] { up::reduce(q, groups, out, up::times); });
  };
  EXPECT_TRUE(refuses_reduce(up::by_index(t.x, t.y), t.x));
  EXPECT_TRUE(refuses_reduce(up::by_index(t.x, t.y), t.y.slice(95, 5)));
  EXPECT_TRUE(refuses_reduce(up::by_index(up::rows(t.x, 4), t.y.slice(0, 25)), t.x.slice(0, 8)));
  EXPECT_TRUE(refuses_reduce(up::by_index(up::rows(t.x, 4), t.y.slice(0, 25)), t.y.slice(24, 8)));
  EXPECT_TRUE(refuses_reduce(up::group_by(t.x, t.y), t.x));
  EXPECT_TRUE(refuses_reduce(up::group_by(t.x, t.y), t.y));
  EXPECT_TRUE(refuses_reduce(up::group_by(t.x, t.x, t.y), t.y));
  EXPECT_TRUE(refuses_reduce(up::group_by(t.x, t.y, t.y), q.allocate<I32>(100)));
  EXPECT_TRUE(t.refuses({"histogram", "overlap"}, [&] { up::histogram(q, t.x, t.x); }));

  const auto low = t.x.slice(0, 99);
  const auto refuses_scan = [&](const auto& groups) {
    return t.refuses({"inclusive_scan", "overlap"}, [&] { up::inclusive_scan(q, groups, t.x.slice(1, 99)); });
  };
  EXPECT_TRUE(refuses_scan(up::by_index(low, t.y.slice(0, 99))));
  EXPECT_TRUE(refuses_scan(up::group_by(t.y.slice(0, 99), low)));

  const auto floats = q.upload<float>({1, 2});
  EXPECT_TRUE(t.refuses({"reduce", "overlap"}, [&] { up::reduce(q, floats, floats.slice(0, 1), up::exact_sum); }));
}

DEVICE_TEST(BadGroups, NoInitAndNoIdentity) {
  const Refusals t{q};
  const auto op = [](auto a, auto b) { return a - b; };
  EXPECT_TRUE(t.refuses({"reduce", "init"}, [&] { up::reduce(q, up::by_index(t.x, t.x), t.y, op); }));
  EXPECT_TRUE(
      t.refuses({"reduce", "init"}, [&] { up::reduce(q, up::by_index(up::rows(t.x, 4), t.x.slice(0, 25)), t.y, op); }));
  EXPECT_TRUE(t.refuses({"exclusive_scan", "init"}, [&] { up::exclusive_scan(q, up::by_index(t.x, t.x), t.y, op); }));
  EXPECT_TRUE(t.refuses({"exclusive_scan", "init"}, [&] { up::exclusive_scan(q, up::group_by(t.x, t.x), t.y, op); }));
}

DEVICE_TEST(BadGroups, KeysOutInAScan) {
  const Refusals t{q};
  EXPECT_TRUE(
      t.refuses({"inclusive_scan", "key"}, [&] { up::inclusive_scan(q, up::group_by(t.x, t.x, t.y), up::discard); }));
}

/// Every tenth index is `bad`. Each call must name it, and fill the bins from the other items.
template <class I>
void expect_skipped(const up::Queue& q, std::size_t bins, I bad, bool takes_every_form) {
  SCOPED_TRACE(testing::Message() << "index " << +bad << " of " << bins);
  auto indices = converted<I>(random_indices(3001, std::min<std::size_t>(bins, 100)));
  for (std::size_t i = 4; i < indices.size(); i += 10) indices[i] = bad;
  const auto at = q.upload(indices);
  const auto expect_reported = [&] {
    EXPECT_TRUE(fails_with(up::Errc::out_of_range, {std::to_string(bad), std::to_string(bins)}, [&] { q.finish(); }));
  };
  const Guarded<U32> y(q, bins);
  up::histogram(q, at, y.buffer());
  expect_reported();
  EXPECT_TRUE(y.holds(converted<U32>(reference::histogram(indices, bins))));

  const auto items = random_items<U32>(indices.size());
  up::reduce(q, up::by_index(q.upload(items), at), y.buffer(), kMix, 7U);
  expect_reported();
  EXPECT_TRUE(y.holds(reference::reduce_by_index(items, indices, bins, kMix, 7U)));
  if (!takes_every_form) return;

  up::reduce(q, up::by_index(q.upload(items), at), y.buffer(), up::min);
  expect_reported();
  EXPECT_TRUE(y.holds(reference::reduce_by_index(items, indices, bins, reference::min)));

  const auto floats = random_items<float>(indices.size());
  const Guarded<float> sums(q, bins);
  up::reduce(q, up::by_index(q.upload(floats), at), sums.buffer(), up::exact_sum);
  expect_reported();
  EXPECT_TRUE(sums.holds(reference::reduce_by_index(floats, indices, bins, reference::exact_sum)));

  const auto matrix = random_items<U32>(2 * indices.size());
  const Guarded<U32> rows(q, 2 * bins);
  const auto check_rows = [&](auto op, auto host_op) {
    up::reduce(q, up::by_index(up::rows(q.upload(matrix), 2), at), rows.buffer(), op, 7U);
    expect_reported();
    EXPECT_TRUE(rows.holds(for_each_column(matrix, 2, [&](const std::vector<U32>& line) {
      return reference::reduce_by_index(line, indices, bins, host_op, 7U);
    })));
  };
  check_rows(kMix, kMix);
  check_rows(up::plus, reference::plus);
}

// Cut short, or times a row's length, each of these would name a bin.
DEVICE_TEST(BadGroups, AWideIndexIsSkippedAndReported) {
  for (const std::size_t bins : tries_everything(q) ? Sizes{4, 256, 3001, 70'001} : Sizes{4}) {
    for (const I64 bad : {static_cast<I64>(bins), I64{-1}, (I64{1} << 32) + 1, (I64{1} << 31) + 1,
                          std::numeric_limits<I64>::lowest()}) {
      expect_skipped(q, bins, bad, true);
    }
  }
  EXPECT_TRUE(does_ordinary_work(q));
}

// Without its sign, or beside a number of bins that was cut to its width, each of these would pass.
DEVICE_TEST(BadGroups, ANarrowIndexIsSkippedAndReported) {
  const bool takes_every_form = tries_everything(q);
  expect_skipped(q, 300, I8{-1}, takes_every_form);
  expect_skipped(q, 300, I32{INT32_MIN}, takes_every_form);
  if (!takes_every_form) return;
  expect_skipped(q, 255, U8{255}, true);
  expect_skipped(q, 70'001, I16{-2}, true);
  expect_skipped(q, 300, U32{UINT32_MAX}, true);
  expect_skipped(q, 300, (U64{1} << 32) + 1, true);
}

DEVICE_TEST(BadGroups, NoBinsAtAll) {
  const auto x = q.upload<U32>({0, 0, 0});
  const Guarded<U32> y(q, 0);
  const auto fails = [&](const std::function<void()>& call) {
    return fails_at_the_wait(q, up::Errc::out_of_range, y, call);
  };
  EXPECT_TRUE(fails([&] { up::histogram(q, x, y.buffer()); }));
  EXPECT_TRUE(fails([&] { up::reduce(q, up::by_index(x, x), y.buffer()); }));
  EXPECT_TRUE(fails([&] { up::reduce(q, up::by_index(x, x), y.buffer(), kMix, 7U); }));
  EXPECT_TRUE(fails([&] { up::reduce(q, up::by_index(up::rows(x, 3), x.slice(0, 1)), y.buffer(), kMix, 7U); }));
}

DEVICE_TEST(BadGroups, ACountThatTheOutputCannotHold) {
  const auto indices = q.upload(scattered({127, 128, 3}));
  up::histogram(q, indices, q.allocate<I8>(3));
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"histogram", "128"}, [&] { q.finish(); }));
  const Guarded<U8> counts(q, 3);
  up::histogram(q, indices, counts.buffer());
  EXPECT_TRUE(counts.holds({127, 128, 3}));
}

DEVICE_TEST(BadGroups, AnOutputTooShortForTheGroups) {
  const auto keys = scattered(skewed_lengths(5000));
  const auto items = random_items<U32>(keys.size());
  const auto want = reference::reduce_by_group(items, keys, kMix);
  const auto enough = q.allocate<U32>(5000);
  for (const std::size_t room : Sizes{0, 1, 4999}) {
    const Guarded<U32> y(q, room);
    const auto keeps_those_that_fit = [&](const auto& keys_out, const auto& totals, const std::vector<U32>& all) {
      const auto groups = up::reduce(q, up::group_by(q.upload(items), q.upload(keys), keys_out), totals, kMix);
      EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"reduce"}, [&] { q.finish(); }));
      EXPECT_EQ(groups.get(), 5000U);
      return y.holds_part_of(all, 0);
    };
    EXPECT_TRUE(keeps_those_that_fit(enough, y.buffer(), want.second)) << ", with room for " << room;
    EXPECT_TRUE(keeps_those_that_fit(y.buffer(), enough, want.first)) << ", with room for " << room;
  }
}

DEVICE_TEST(BadGroups, ABadReadOfAnIndexAnItemOrInTheOperator) {
  const auto table = q.upload<U32>({0, 1});
  const auto x = q.upload<U32>({0, 1, 1, 99, 0});
  const auto looked_up = up::transform(x, [&](auto i) { return table[i]; });
  const Guarded<U32> y(q, 2);
  const auto fails = [&](const std::function<void()>& call) {
    return fails_at_the_wait(q, up::Errc::out_of_range, y, call);
  };
  EXPECT_TRUE(fails([&] { up::histogram(q, looked_up, y.buffer()); }));
  EXPECT_TRUE(fails([&] { up::reduce(q, up::by_index(looked_up, x % 2U), y.buffer()); }));
  EXPECT_TRUE(fails([&] { up::reduce(q, up::group_by(x, looked_up), y.buffer()); }));
  EXPECT_TRUE(fails(
      [&] { up::reduce(q, up::by_index(x, x % 2U), y.buffer(), [&](auto a, auto b) { return a + table[b]; }, 0U); }));
}

}  // namespace
}  // namespace conformance
