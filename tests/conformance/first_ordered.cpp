// `first` in the calls that order or group items. Each must write what it would for a slice, and nothing else.

#include <array>
#include <functional>

#include "support/refusals.hpp"

namespace conformance {
namespace {

/// Its items past the count are bad reads.
class Counted {
 public:
  Counted(const up::Queue& q, std::size_t size, std::size_t count)
      : items_(q.upload(random_items<U32>(count))), size_(size), count_(up::evaluate(q, count)) {}

  [[nodiscard]] auto input() const {
    return up::transform(up::first(up::iota(size_), count_), [items = items_](auto i) { return items[i]; });
  }
  [[nodiscard]] const up::Buffer<U32>& slice() const { return items_; }

 private:
  up::Buffer<U32> items_;
  std::size_t size_;
  up::Scalar<std::size_t> count_;
};

/// `call(in, out)` has an output of `room(items)`.
template <class T = U32>
void expect_a_slice(const up::Queue& q, const auto& call,
                    const std::function<std::size_t(std::size_t size, std::size_t count)>& room = {}) {
  for (const auto [size, count] : std::initializer_list<std::array<std::size_t, 2>>{{900, 0},
                                                                                    {900, 333},
                                                                                    {kManyTiles, 0},
                                                                                    {kManyTiles, 1},
                                                                                    {kManyTiles, 8192},
                                                                                    {kManyTiles, 70'003},
                                                                                    {kManyTiles, kManyTiles}}) {
    const Counted items(q, size, count);
    const Guarded<T> got(q, room ? room(size, size) : size);
    const Guarded<T> want(q, room ? room(size, count) : count);
    call(items.input(), got.buffer());
    call(items.slice(), want.buffer());
    EXPECT_TRUE(got.holds(with_room(q.download(want.buffer()), got.buffer().size()))) << count << " of " << size;
  }
}

DEVICE_TEST(FirstOrdered, Sorts) {
  expect_a_slice(q, [&](const auto& in, const auto& out) { up::sort(q, in, out); });
  expect_a_slice(q, [&](const auto& in, const auto& out) { up::argsort(q, in % 1000, out); });
  const auto by_last_digit = up::compare([](auto a, auto b) { return a % 10 < b % 10; });
  expect_a_slice(q, [&](const auto& in, const auto& out) { up::sort(q, in, out, by_last_digit); });
}

DEVICE_TEST(FirstOrdered, SortsWideItemsInPlace) {
  using Wide = std::array<U32, 24>;
  auto items = tabulate(500, [](std::size_t i) { return Wide{static_cast<U32>(i * 7919 % 100), static_cast<U32>(i)}; });
  const auto x = q.upload(items);
  up::sort(q, up::first(x, up::evaluate(q, 300)), x, [](auto item) { return item[0]; });
  std::sort(items.begin(), items.begin() + 300);
  EXPECT_TRUE(q.download(x) == items);
}

DEVICE_TEST(FirstOrdered, LeavesATopKAtMostThatMany) {
  for (const std::size_t k : {std::size_t{10}, std::size_t{20'000}}) {
    expect_a_slice(
        q, [&](const auto& in, const auto& out) { up::top_k(q, in, out); },
        [&](std::size_t /*size*/, std::size_t count) { return std::min(k, count); });
  }
}

DEVICE_TEST(FirstOrdered, FillsEveryBin) {
  const auto bins = [](std::size_t /*size*/, std::size_t /*count*/) { return 300; };
  const auto by = [&](auto op) {
    return [=](const auto& in, const auto& out) {
      up::reduce(q, up::by_index(up::cast<float>(in), up::iota<U32>(in.size()) % 300), out, op);
    };
  };
  expect_a_slice<float>(q, by(up::exact_sum), bins);
  expect_a_slice<float>(q, by(up::plus), bins);
}

DEVICE_TEST(FirstOrdered, EndsTheLastGroup) {
  expect_a_slice(q, [&](const auto& in, const auto& out) {
    const auto groups = up::reduce(q, up::group_by(up::iota<U32>(in.size()), in % 777), out);
    up::map(q, up::first(out, groups) + groups, out);
  });
  expect_a_slice(q, [&](const auto& in, const auto& out) { up::inclusive_scan(q, up::by_index(in, in % 777), out); });
}

DEVICE_TEST(FirstOrdered, EndsTheLastRun) {
  expect_a_slice(q, [&](const auto& in, const auto& out) { up::reduce(q, up::by_key(in, in % 8 == 0), out); });
  expect_a_slice(q, [&](const auto& in, const auto& out) { up::exclusive_scan(q, up::by_key(in, in % 8 == 0), out); });
  expect_a_slice(q, [&](const auto& in, const auto& out) {
    up::argmax(q, up::by_key(in, in % 8 == 0), up::zip(up::discard, out));
  });
  expect_a_slice<float>(q, [&](const auto& in, const auto& out) {
    up::inclusive_scan(q, up::by_key(up::cast<float>(in), up::iota(in.size()) / 50'000), out);
  });
}

DEVICE_TEST(FirstOrdered, ReportsABadCountOfASortOrGroup) {
  const Guarded<U32> y(q, 1000);
  const auto in = up::first(q.upload(random_items<U32>(1000)), up::evaluate(q, 1001));
  EXPECT_TRUE(fails_at_the_wait(q, up::Errc::out_of_range, y, [&] { up::sort(q, in, y.buffer()); }));
  EXPECT_TRUE(
      fails_at_the_wait(q, up::Errc::out_of_range, y, [&] { up::reduce(q, up::group_by(in, in), y.buffer()); }));
}

}  // namespace
}  // namespace conformance
