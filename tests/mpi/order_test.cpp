// Sorts and top_k.

#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "world.hpp"

namespace {

using Order = World;

/// Random, all equal, of three values, mostly one value, rising and falling.
std::vector<std::vector<U32>> key_lists(std::size_t size) {
  const auto noise = random_items<U32>(size);
  return {noise,
          std::vector<U32>(size, 5),
          tabulate(size, [&](std::size_t i) { return noise[i] % 3; }),
          tabulate(size, [&](std::size_t i) { return noise[i] % 50 == 0 ? noise[i] : 1U << 31; }),
          tabulate(size, [](std::size_t i) { return static_cast<U32>(i); }),
          tabulate(size, [](std::size_t i) { return ~static_cast<U32>(i); })};
}

/// Where each item is among those of all ranks.
auto positions(Stretch own) { return up::iota<U32>(own.count) + static_cast<U32>(own.first); }

TEST_F(Order, PairsAreStableWhateverTheKeysAndCuts) {
  std::size_t seed = 0;
  for (const std::size_t size : {0U, 1U, 13U, 30'011U}) {
    for (const auto& keys : key_lists(size)) {
      const auto order = conformance::converted<U32>(reference::argsort(keys));
      const Stretch own = stretch(size, seed++ % 5);
      const auto x = q.upload(part(keys, own));
      const auto y = q.allocate<U32>(own.count);
      up::mpi::sort_by_key(MPI_COMM_WORLD, q, x, positions(own), x, y);
      EXPECT_TRUE(same(q.download(y), part(order, own))) << size << " items, seed " << seed;
      EXPECT_TRUE(same(q.download(x), part(reference::sort(keys), own)));
    }
  }
}

TEST_F(Order, RunsOfSeveralMegabytesArriveWhole) {
  constexpr U32 kCount = 1'300'021;
  const Stretch own{rank * kCount, kCount};
  const auto x = q.allocate<U32>(kCount);
  up::mpi::sort(MPI_COMM_WORLD, q, static_cast<U32>(ranks) * kCount - 1 - positions(own), x);
  EXPECT_TRUE(same(q.download(x), tabulate(kCount, [&](std::size_t i) { return static_cast<U32>(own.first + i); })));
}

TEST_F(Order, FloatsKeepTheirBits) {
  const std::array special = {0.0F, -0.0F, NAN, -NAN, INFINITY, 1e-45F};
  auto items = random_items<float>(5000);
  for (std::size_t i = 0; i < items.size(); i += 2) items[i] = special[i / 2 % special.size()];
  const auto bits = [](const std::vector<float>& floats) {
    return tabulate(floats.size(), [&](std::size_t i) { return std::bit_cast<U32>(floats[i]); });
  };
  for (const std::size_t seed : {0U, 3U}) {
    const Stretch own = stretch(items.size(), seed);
    const auto x = q.upload(part(items, own));
    up::mpi::sort(MPI_COMM_WORLD, q, x, x, up::descending);
    EXPECT_TRUE(same(bits(q.download(x)), bits(part(reference::sort(items, up::descending), own))));
  }
}

TEST_F(Order, ByAComparison) {
  const auto items = random_items<U32>(20'000);
  const auto order = up::compare([](auto a, auto b) { return a % 100U > b % 100U; });
  const Stretch own = stretch(items.size(), 0);
  const auto x = q.upload(part(items, own));
  up::mpi::sort(MPI_COMM_WORLD, q, x, x, order);
  EXPECT_TRUE(same(q.download(x), part(reference::sort(items, order), own)));
}

TEST_F(Order, AComparisonThatIsNoOrderLosesNothing) {
  const Stretch own = stretch(20'000, 0);
  for (const U32 rarity : {1U, 2U, 1000U}) {
    const auto x = q.allocate<U32>(own.count);
    up::mpi::sort(MPI_COMM_WORLD, q, positions(own), x,
                  up::compare([&](auto a, auto b) { return a < b || (kMix(a, b) >> 9) % rarity == 0U; }));
    std::vector<U32> counts(20'000);
    for (const U32 item : q.download(x)) ++counts.at(item);
    MPI_Allreduce(MPI_IN_PLACE, counts.data(), 20'000, MPI_UINT32_T, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_TRUE(same(counts, std::vector<U32>(20'000, 1))) << rarity;
  }
}

struct Wide {
  std::array<U64, 20> ballast;
  std::uint8_t key;

  bool operator==(const Wide&) const = default;
};
UPSWEEP_STRUCT(Wide, ballast, key);

TEST_F(Order, OfWideItems) {
  const auto noise = random_items<U64>(3000);
  const auto items = tabulate(noise.size(), [&](std::size_t i) {
    Wide item{{}, static_cast<std::uint8_t>(noise[i] >> 20)};
    std::iota(item.ballast.begin(), item.ballast.end(), noise[i]);
    return item;
  });
  const auto key = [](const auto& item) { return item.key; };
  const Stretch own = stretch(items.size(), 0);
  const auto x = q.upload(part(items, own));
  up::mpi::sort(MPI_COMM_WORLD, q, x, x, key);
  EXPECT_TRUE(q.download(x) == part(reference::sort(items, key), own));
}

TEST_F(Order, TopKTakesTheFirstOfEquals) {
  std::size_t seed = 0;
  for (const auto& keys : key_lists(4000)) {
    const auto order = conformance::converted<U32>(reference::argsort(keys, up::descending));
    for (const std::size_t k : {0U, 10U, 1500U, 4000U}) {
      const Stretch own = stretch(keys.size(), seed++ % 5);
      const auto where = q.allocate<U32>(k);
      up::mpi::top_k(MPI_COMM_WORLD, q, up::zip(q.upload(part(keys, own)), positions(own)), up::zip(up::discard, where),
                     [](auto key, auto /*position*/) { return key; });
      EXPECT_TRUE(same(q.download(where), part(order, {0, k}))) << "k is " << k << ", seed " << seed;
    }
  }
}

// One rank has few items. What a call used is what the pool holds after it.
TEST_F(Order, MemoryFollowsARanksOwnShare) {
  const std::size_t count = rank == 0 ? 1000 : 400'000;
  const auto x = q.allocate<U32>(count);
  const auto used_by = [&](const auto& call) {
    q.device().trim();
    call();
    q.finish();
    return q.device().statistics().cached_bytes;
  };
  for (const U32 spread : {0U, 1U}) {
    up::map(q, up::iota<U32>(count) * spread, x);
    up::mpi::sort(MPI_COMM_WORLD, q, x, x);
    const std::size_t plain = used_by([&] { up::sort(q, x, x); }) + used_by([&] { up::merge(q, x, x, up::discard); });
    const std::size_t used = used_by([&] { up::mpi::sort(MPI_COMM_WORLD, q, x, x, up::descending); });
    EXPECT_GE(used, ranks == 1 ? 0 : count * sizeof(U32));
    EXPECT_LE(used, 2 * plain + 3 * count * sizeof(U32) + (256 << 10));
  }
}

}  // namespace
