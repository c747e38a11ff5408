// `exact_sum` in every form of reduce, against arithmetic on long integers.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "support/bins.hpp"
#include "support/hard_sums.hpp"
#include "support/true_sum.hpp"

namespace conformance {
namespace {

template <class T>
Lists<T> joined(Lists<T> first, const Lists<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <class T>
Lists<T> short_sums() {
  return joined(edge_sums<T>(), sums_at_every_exponent<T>());
}

template <class T>
Lists<T> all_sums() {
  return joined(joined(short_sums<T>(), long_sums<T>()), carrying_sums<T>(300));
}

/// Sums some lists in one call, as one form of segments or another. Zeros pad them where the form needs it.
template <class T>
class Summing {
 public:
  Summing(const up::Queue& q, Lists<T> lists, std::optional<T> init = {})
      : q_(q),
        lists_(std::move(lists)),
        init_(init),
        segments_(Segments::by_offsets(tabulate(lists_.size(), [&](std::size_t s) { return lists_[s].size(); }))),
        of_nothing_(true_sum<T>({init.value_or(0)})) {
    for (std::vector<T> list : lists_) {
      items_.insert(items_.end(), list.begin(), list.end());
      if (init) list.push_back(*init);
      want_.push_back(true_sum(list));
    }
  }

  [[nodiscard]] testing::AssertionResult as_whole_arrays() const {
    const auto x = q_.upload(items_);
    const Guarded<T> y(q_, lists_.size());
    for (std::size_t s = 0; s < lists_.size(); ++s) {
      sum(x.slice(segments_.place(s, 0), segments_.length(s)), y.buffer().slice(s, 1));
    }
    return y.holds(want_);
  }

  [[nodiscard]] testing::AssertionResult as_rows(std::size_t length) const {
    return as_lines(Segments::rows(lists_.size(), length));
  }

  [[nodiscard]] testing::AssertionResult as_columns(std::size_t height) const {
    return as_lines(Segments::columns(height, lists_.size()));
  }

  [[nodiscard]] testing::AssertionResult by_offsets() const {
    return gives(up::by_offsets(q_.upload(items_), q_.upload(segments_.offsets())), want_);
  }

  [[nodiscard]] testing::AssertionResult by_ranges() const {
    const auto offsets = q_.upload(reversed(segments_.offsets()));
    const std::size_t count = lists_.size();
    return gives(up::by_ranges(q_.upload(items_), offsets.slice(1, count), offsets.slice(0, count)), reversed(want_));
  }

  [[nodiscard]] testing::AssertionResult by_key() const {
    return gives(up::by_key(q_.upload(items_), q_.upload(segments_.owners())), of_lists_with_items());
  }

  [[nodiscard]] testing::AssertionResult by_group() const {
    return gives(up::group_by(q_.upload(shuffled(items_)), q_.upload(shuffled(segments_.owners()))),
                 of_lists_with_items());
  }

  /// One bin in `spacing` has a list.
  [[nodiscard]] testing::AssertionResult by_index(std::size_t spacing = 1, U64 seed = 1) const {
    auto indices = shuffled(segments_.owners(), seed);
    for (U32& index : indices) index *= static_cast<U32>(spacing);
    const auto want = tabulate(lists_.size() * spacing,
                               [&](std::size_t b) { return b % spacing == 0 ? want_[b / spacing] : of_nothing_; });
    return gives(up::by_index(q_.upload(shuffled(items_, seed)), q_.upload(indices)), want);
  }

  /// The middle column has the items.
  [[nodiscard]] testing::AssertionResult by_index_of_rows() const {
    const auto widened = [](const std::vector<T>& middle, T others) {
      return tabulate(3 * middle.size(), [&](std::size_t i) { return i % 3 == 1 ? middle[i / 3] : others; });
    };
    const auto x = q_.upload(widened(shuffled(items_), 0));
    return gives(up::by_index(up::rows(x, 3), q_.upload(shuffled(segments_.owners()))), widened(want_, of_nothing_));
  }

 private:
  template <class In>
  void sum(const In& in, const up::Buffer<T>& out) const {
    if (init_) {
      up::reduce(q_, in, out, up::exact_sum, *init_);
    } else {
      up::reduce(q_, in, out, up::exact_sum);
    }
  }

  template <class In>
  [[nodiscard]] testing::AssertionResult gives(const In& in, const std::vector<T>& want) const {
    const Guarded<T> y(q_, want.size());
    sum(in, y.buffer());
    return y.holds(want);
  }

  /// A list's items are spread evenly over its line.
  [[nodiscard]] testing::AssertionResult as_lines(const Segments& lines) const {
    std::vector<T> padded(lines.size(), -T{0});
    for (std::size_t s = 0; s < lists_.size(); ++s) {
      const std::size_t count = lists_[s].size();
      for (std::size_t i = 0; i < count; ++i)
        padded[lines.place(s, (i + 1) * lines.length(s) / count - 1)] = lists_[s][i];
    }
    return gives(lines.lines(q_.upload(padded)), want_) << lines.describe();
  }

  [[nodiscard]] std::vector<T> of_lists_with_items() const {
    std::vector<T> want;
    for (std::size_t s = 0; s < lists_.size(); ++s) {
      if (!lists_[s].empty()) want.push_back(want_[s]);
    }
    return want;
  }

  up::Queue q_;
  Lists<T> lists_;
  std::optional<T> init_;
  Segments segments_;
  T of_nothing_;
  std::vector<T> items_;
  std::vector<T> want_;
};

template <class T>
void check_ragged_forms(const Summing<T>& summing) {
  EXPECT_TRUE(summing.by_offsets());
  EXPECT_TRUE(summing.by_ranges());
  EXPECT_TRUE(summing.by_key());
  EXPECT_TRUE(summing.by_group());
}

template <class T>
void check_lines(const up::Queue& q) {
  const Summing<T> many(q, short_sums<T>());
  EXPECT_TRUE(many.as_rows(kShortSum));
  EXPECT_TRUE(many.as_columns(kShortSum + 1));
  const Summing<T> few(q, long_sums<T>());
  EXPECT_TRUE(few.as_rows(20'001));
  EXPECT_TRUE(few.as_columns(5000));
  if (!tries_everything(q)) return;
  const Summing<T> edges(q, edge_sums<T>());
  EXPECT_TRUE(edges.as_rows(1001));
  EXPECT_TRUE(edges.as_columns(300));
  EXPECT_TRUE(Summing<T>(q, {{-T{0}}, {1}, {NAN}, {std::numeric_limits<T>::denorm_min()}}).as_rows(1));
  EXPECT_TRUE(Summing<T>(q, {long_sums<T>().back()}).as_rows(70'001));
}

template <class T>
void check_bins(const up::Queue& q) {
  const Lists<T> hardest = joined(edge_sums<T>(), long_sums<T>());
  for (auto first = hardest.begin(); hardest.end() - first >= 4; first += 4) {
    ASSERT_TRUE(Summing<T>(q, {first, first + 4}).by_index()) << ", from list " << first - hardest.begin();
  }
  const Summing<T> some(q, hardest);
  EXPECT_TRUE(some.by_index());
  EXPECT_TRUE(some.by_index(3001));
  const Summing<T> all(q, all_sums<T>());
  for (const U64 seed : {1, 2}) EXPECT_TRUE(all.by_index(1, seed));
  EXPECT_TRUE(all.by_index(9));
  EXPECT_TRUE(all.by_index_of_rows());
}

template <class T>
void check_inits(const up::Queue& q) {
  using Limits = std::numeric_limits<T>;
  for (const T init : {-T{0}, T{1}, Limits::denorm_min(), Limits::lowest(), Limits::infinity(), Limits::quiet_NaN()}) {
    SCOPED_TRACE(init);
    const Summing<T> summing(q, edge_sums<T>(), init);
    EXPECT_TRUE(summing.as_whole_arrays());
    EXPECT_TRUE(summing.by_offsets());
    EXPECT_TRUE(summing.by_index(2));
    if (!tries_everything(q)) continue;
    check_ragged_forms(summing);
    EXPECT_TRUE(summing.as_rows(kShortSum));
    EXPECT_TRUE(summing.as_columns(kShortSum));
    EXPECT_TRUE(summing.by_index(200));
    EXPECT_TRUE(summing.by_index_of_rows());
  }
}

/// Sums copies of a number whose bits are all set, and which has the greatest of the lowest `exponents` normal ones.
template <class T>
void check_copies(const up::Queue& q, int exponents, std::size_t copies, const Sizes& numbers_of_bins) {
  SCOPED_TRACE(testing::Message() << copies << " copies, after " << exponents << " exponents");
  const T size = std::nextafter(std::ldexp(std::numeric_limits<T>::min(), exponents), T{0});
  const std::vector<T> item = {exponents % 16 < 8 ? size : -size};
  const auto in = up::per_column(q.upload(item), copies);
  const T want = true_sum(item, copies);
  if (numbers_of_bins.empty()) {
    EXPECT_TRUE(same_value(up::reduce(q, in, up::exact_sum).get(), want));
  }
  for (const std::size_t bins : numbers_of_bins) {
    const Guarded<T> y(q, bins);
    up::reduce(q, up::by_index(in, up::isnan(in)), y.buffer(), up::exact_sum);
    EXPECT_TRUE(y.holds(tabulate(bins, [&](std::size_t b) { return b == 0 ? want : 0; })));
  }
}

template <class T>
void check_carries(const up::Queue& q) {
  // These overflow 64 bits if 16 exponents share a limb. 112 and 120 end a limb of 14, 15 or 16.
  constexpr std::size_t kMany = (std::size_t{1} << 24) + 70'001;
  check_copies<T>(q, 112, kMany, {});
  check_copies<T>(q, 120, kMany / 16, {1, 300, 20'000});
  for (int exponents = 105; is_full_run() && exponents <= 120; ++exponents) {
    check_copies<T>(q, exponents, 4 * kMany, {});
    check_copies<T>(q, exponents, (std::size_t{1} << 25) - 2, {1, 20'000});
  }
  const Summing<T> summing(q, carrying_sums<T>(4100));
  EXPECT_TRUE(summing.by_index());
  EXPECT_TRUE(summing.by_offsets());
}

// It judges the rest, so it is first held to answers that are known.
TEST(TrueSum, RoundsOnceToEven) {
  constexpr float kMost = std::numeric_limits<float>::max();
  EXPECT_TRUE(same_value(true_sum<float>({0x1p24F, 1}), 0x1p24F));
  EXPECT_TRUE(same_value(true_sum<float>({0x1p24F, 1, 0x1p-149F}), 0x1p24F + 2));
  EXPECT_TRUE(same_value(true_sum<float>({-0x1p24F, -3}), -0x1p24F - 4));
  EXPECT_TRUE(same_value(true_sum<float>({kMost, kMost, 0x1p-149F, -kMost, -kMost}, 3), 0x3p-149F));
  EXPECT_TRUE(same_value(true_sum<float>({kMost, 0x1p103F}), INFINITY));
  EXPECT_TRUE(same_value(true_sum<float>({-INFINITY, kMost, kMost}), -INFINITY));
  EXPECT_TRUE(same_value(true_sum<float>({-INFINITY, INFINITY}), NAN));
  EXPECT_TRUE(same_value(true_sum<float>({-0.0F}), 0.0F));
  EXPECT_TRUE(same_value(true_sum<double>({0.1, 0.2, -0.3}), 0x1p-55));
}

TEST(Reference, HasTrueSums) {
  const auto check = []<class T>(const Lists<T>& lists) {
    for (const auto& list : lists) {
      ASSERT_TRUE(same_value(reference::reduce(list, reference::exact_sum), true_sum(list)))
          << testing::PrintToString(list);
    }
  };
  check(all_sums<float>());
  check(all_sums<double>());
  const std::vector<std::tuple<float, U8>> pairs(70'001, {-0x1.FFFFFEp20F, 200});
  EXPECT_TRUE(reference::reduce(pairs, reference::exact_sum, pairs[0]) ==
              std::tuple(true_sum<float>({-0x1.FFFFFEp20F}, 70'002), 200 * 70'002 % 256));
}

DEVICE_TEST(ExactSums, OfWholeArraysOfFloat) { EXPECT_TRUE(Summing<float>(q, all_sums<float>()).as_whole_arrays()); }

DEVICE_TEST(ExactSums, OfWholeArraysOfDouble) {
  NEEDS_DOUBLE(q);
  EXPECT_TRUE(Summing<double>(q, all_sums<double>()).as_whole_arrays());
}

DEVICE_TEST(ExactSums, OfLinesOfFloat) { check_lines<float>(q); }

DEVICE_TEST(ExactSums, OfLinesOfDouble) {
  NEEDS_DOUBLE(q);
  check_lines<double>(q);
}

DEVICE_TEST(ExactSums, OfRaggedSegmentsOfFloat) { check_ragged_forms(Summing<float>(q, all_sums<float>())); }

DEVICE_TEST(ExactSums, OfRaggedSegmentsOfDouble) {
  NEEDS_DOUBLE(q);
  check_ragged_forms(Summing<double>(q, all_sums<double>()));
}

DEVICE_TEST(ExactSums, OfBinsOfFloat) { check_bins<float>(q); }

DEVICE_TEST(ExactSums, OfBinsOfDouble) {
  NEEDS_DOUBLE(q);
  check_bins<double>(q);
}

DEVICE_TEST(ExactSums, WithAnInitOfFloat) { check_inits<float>(q); }

DEVICE_TEST(ExactSums, WithAnInitOfDouble) {
  NEEDS_DOUBLE(q);
  NEEDS_EVERY_KERNEL(q);
  check_inits<double>(q);
}

DEVICE_TEST(ExactSums, CarryInFloat) { check_carries<float>(q); }

DEVICE_TEST(ExactSums, CarryInDouble) {
  NEEDS_DOUBLE(q);
  check_carries<double>(q);
}

DEVICE_TEST(ExactSums, AreTheSameInEveryOrder) {
  std::vector<float> items = {-0x1p100F, -0x1p-149F, 0x1p-24F, 1 + 0x1p-23F, 0x1p100F};
  Lists<float> orders = {items};
  while (std::ranges::next_permutation(items).found) orders.push_back(items);
  for (U64 seed = 0; seed < 8; ++seed) orders.push_back(shuffled(long_sums<float>()[10], seed));
  const Summing<float> summing(q, orders);
  EXPECT_TRUE(summing.as_whole_arrays());
  EXPECT_TRUE(summing.by_offsets());
}

DEVICE_TEST(ExactSums, OfNoItemsAreZero) {
  const up::Buffer<float> none;
  EXPECT_TRUE(same_value(up::reduce(q, none, up::exact_sum).get(), 0.0F));
  const Summing<float> summing(q, Lists<float>(3));
  check_ragged_forms(summing);
  EXPECT_TRUE(summing.by_index());
  EXPECT_TRUE(summing.by_index_of_rows());
  const Guarded<float> y(q, 3);
  up::reduce(q, up::along(none, {3, 0}, 1), y.buffer(), up::exact_sum);
  EXPECT_TRUE(y.holds({0, 0, 0}));
}

DEVICE_TEST(ExactSums, TakeTuplesFieldByField) {
  const auto first = long_sums<float>()[10];
  const auto second = random_items<float>(first.size());
  const auto integers = random_items<I32>(first.size());
  const auto in = up::zip(q.upload(first), q.upload(integers), q.upload(second));
  using Fields = std::tuple<float, I64, float>;
  EXPECT_TRUE(up::reduce(q, in, up::exact_sum).get() ==
              Fields(true_sum(first), reference::reduce<I64>(integers), true_sum(second)));

  constexpr std::size_t kBins = 50;
  const auto indices = random_indices(first.size(), kBins);
  const Fields init(0.5F, -3, 0x1p30F);
  const auto want =
      reference::reduce_by_index<Fields>(zipped(first, integers, second), indices, kBins, reference::exact_sum, init);
  const auto check = [&](const auto& bins) {
    const Guarded<float> a(q, kBins);
    const Guarded<I64> b(q, kBins);
    const Guarded<float> c(q, kBins);
    up::reduce(q, bins, up::zip(a.buffer(), b.buffer(), c.buffer()), up::exact_sum, init);
    EXPECT_TRUE(a.holds(column<0>(want)));
    EXPECT_TRUE(b.holds(column<1>(want)));
    EXPECT_TRUE(c.holds(column<2>(want)));
  };
  check(up::by_index(in, q.upload(indices)));
  check(up::group_by(in, q.upload(indices)));
}

DEVICE_TEST(ExactSums, OfIntegersAreThoseOfPlus) {
  const auto items = random_items<I32>(5000);
  EXPECT_EQ(up::reduce(q, q.upload(items), up::exact_sum).get(), reference::reduce<I64>(items));
  const Guarded<I32> y(q, 5);
  up::reduce(q, up::rows(q.upload(items), 1000), y.buffer(), up::exact_sum, 3);
  EXPECT_TRUE(y.holds(Segments::rows(5, 1000).expected(Form::reduce, items, reference::plus, 3)));
}

DEVICE_TEST(ExactSums, OfHalvesRoundToFloat) {
  const auto bits = random_items<U16>(20'001);
  const auto halves = tabulate(bits.size(), [&](std::size_t i) { return up::half::from_bits(bits[i] & 0xFBFF); });
  const auto x = q.upload(halves);
  const float want = true_sum(converted<float>(halves));
  EXPECT_TRUE(same_value(up::reduce(q, x, up::exact_sum).get(), want));
  const Guarded<float> y(q, 2);
  up::reduce(q, up::by_index(x, up::isnan(x)), y.buffer(), up::exact_sum);
  EXPECT_TRUE(y.holds({want, 0}));
}

DEVICE_TEST(ExactSums, OfFloatsIntoDoubleRoundToDouble) {
  NEEDS_DOUBLE(q);
  NEEDS_EXACT(q);
  const std::vector<float> items = {0x1p127F, 0x1p127F, 0x1p75F, 0x1p-149F};
  const Guarded<double> y(q, 1);
  up::reduce(q, q.upload(items), y.buffer(), up::exact_sum);
  EXPECT_TRUE(y.holds({0x1p128 + 0x1p76}));
}

DEVICE_TEST(ExactSums, TakeAFusedInputAScalarAndASink) {
  NEEDS_EXACT(q);
  const auto items = random_items<float>(6000);
  const auto x = q.upload(items);
  const auto greatest = up::reduce(q, x, up::max);
  const Guarded<float> y(q, 2);
  const auto backwards = up::sink([&](auto i, auto v) { up::store(y.buffer(), 1 - i, v); });
  up::reduce(q, up::rows(x * x, 3000), backwards, up::exact_sum, greatest);
  EXPECT_TRUE(y.holds(tabulate(2, [&](std::size_t place) {
    auto squares = tabulate(3000, [&](std::size_t i) { return items[(1 - place) * 3000 + i]; });
    for (float& item : squares) item *= item;
    squares.push_back(std::ranges::max(items));
    return true_sum(squares);
  })));
}

DEVICE_TEST(ExactSums, ReportABadRead) {
  const auto x = q.upload<float>({1, 2});
  const auto total = up::reduce(q, up::transform(up::iota(3), [&](auto i) { return x[i]; }), up::exact_sum);
  EXPECT_TRUE(fails_with(up::Errc::out_of_range, {"reduce"}, [&] { std::ignore = total.get(); }));
  EXPECT_TRUE(same_value(up::reduce(q, x, up::exact_sum).get(), 3.0F));
}

}  // namespace
}  // namespace conformance
