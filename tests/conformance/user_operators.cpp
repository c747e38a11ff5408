// Operators of the user's own, which need not commute and have no identity.

#include <tuple>
#include <vector>

#include "support/folds.hpp"

namespace conformance {
namespace {

/// The cases that need neither an init nor an identity.
Cases without_init(Sizes sizes) {
  std::erase(sizes, 0);
  return cases({Form::inclusive, Form::reduce}, sizes);
}

DEVICE_TEST(UserOperators, FollowTheTree) {
  const Cases all = without_init(boundary_sizes());
  const auto items = random_items<U32>(longest(all));
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(0, reference::inclusive_scan(items, kMix)), kMix));
}

DEVICE_TEST(UserOperators, FollowTheTreeFromInit) {
  const Cases all = cases(all_forms(), boundary_sizes());
  const auto items = random_items<U32>(longest(all));
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(7, reference::inclusive_scan(items, kMix, 7U)), kMix, 7U));
}

DEVICE_TEST(UserOperators, FollowTheTreeAtEverySmallSize) {
  const Cases all = cases(all_forms(), tabulate(300, [](std::size_t i) { return i; }));
  const auto items = random_items<U32>(longest(all));
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(7, reference::inclusive_scan(items, kMix, 7U)), kMix, 7U));
}

template <class T>
testing::AssertionResult follows_the_tree_in(const up::Queue& q) {
  const auto op = [](auto a, auto b) { return (a ^ (a >> 3)) * 5 + b; };
  const auto items = random_items<T>(kManyTiles);
  return buffer_folds_to(q, without_init(boundary_sizes(kManyTiles)), items,
                         prefixes(0, reference::inclusive_scan(items, op)), op);
}

DEVICE_TEST(UserOperators, FollowTheTreeAtOtherWidths) {
  EXPECT_TRUE(follows_the_tree_in<U8>(q));
  EXPECT_TRUE(follows_the_tree_in<I16>(q));
  EXPECT_TRUE(follows_the_tree_in<U64>(q));
}

DEVICE_TEST(UserOperators, MayReturnAnOperand) {
  const Cases all = without_init(some_sizes());
  const auto items = random_items<I32>(kManyTiles);
  EXPECT_TRUE(buffer_folds_to(q, all, items, std::vector(kManyTiles + 1, items[0]), [](auto a, auto) { return a; }));
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(0, items), [](auto, auto b) { return b; }));
}

DEVICE_TEST(UserOperators, ThatResembleABuiltInAreNotTakenForIt) {
  const Cases all = {{Form::inclusive, 5000}};
  const auto items = random_items<U32>(5000);
  const auto doubled = [](auto a, auto) { return a + a; };
  const auto difference = [](auto a, auto b) { return b - a; };
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(0, reference::inclusive_scan(items, doubled)), doubled));
  EXPECT_TRUE(buffer_folds_to(q, all, items, prefixes(0, reference::inclusive_scan(items, difference)), difference));
}

DEVICE_TEST(UserOperators, SeeTheirCapturesAfresh) {
  const auto items = random_items<U32>(kManyTiles);
  for (const U32 modulus : {65'521U, 1U, 7U}) {
    const auto op = [modulus](auto a, auto b) { return (a + b) % modulus; };
    EXPECT_TRUE(
        buffer_folds_to(q, without_init({kManyTiles}), items, prefixes(0, reference::inclusive_scan(items, op)), op));
  }
}

// No item is 0 or all ones, so the operator reads out of range if it is ever given padding or a sentinel.
DEVICE_TEST(UserOperators, AreGivenOnlyRealItems) {
  constexpr U32 kFirstKey = 1000;
  const auto ranks = random_items<I32>(kManyTiles, 1, Data::rising);
  const auto keys = tabulate(kManyTiles, [](std::size_t i) { return static_cast<U32>(i) + kFirstKey; });
  const auto want = prefixes(kFirstKey, reference::inclusive_scan(keys, [&](U32 a, U32 b) {
                               return ranks[a - kFirstKey] < ranks[b - kFirstKey] ? b : a;
                             }));
  const auto table = q.upload(ranks);
  const auto best = [&](auto a, auto b) { return up::select(table[a - kFirstKey] < table[b - kFirstKey], b, a); };
  const auto run = [&](Case c, const up::Buffer<U32>& out) {
    const auto in = Guarded<U32>::copy_of(q, {keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(c.count)});
    if (c.form == Form::exclusive) {
      up::exclusive_scan(q, in.buffer(), out, best, kFirstKey);
    } else {
      fold(q, c.form, in.buffer(), out, best);
    }
  };
  EXPECT_TRUE(folds_to(q, without_init(boundary_sizes(kManyTiles)), want, run));
  EXPECT_TRUE(folds_to(q, cases({Form::exclusive}, boundary_sizes(kManyTiles)), want, run));
}

DEVICE_TEST(UserOperators, NeedAnInitForThePrefixOfNothing) {
  const auto x = q.upload(std::vector<U32>{1, 2, 3});
  const Guarded<U32> y(q, 3);
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"exclusive_scan", "init"},
                         [&] { up::exclusive_scan(q, x, y.buffer(), kMix); }));
  EXPECT_TRUE(fails_with(up::Errc::invalid_argument, {"reduce", "init"},
                         [&] { up::reduce(q, x.slice(0, 0), y.buffer().slice(0, 1), kMix); }));
  up::inclusive_scan(q, x.slice(0, 0), y.buffer().slice(0, 0), kMix);
  EXPECT_TRUE(y.is_untouched());
}

}  // namespace
}  // namespace conformance
