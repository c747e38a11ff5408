// Reduces and scans with any operator.

#include <vector>

#include "world.hpp"

namespace {

using Results = World;

TEST_F(Results, HaveTheBitsOfOneCallWhereverTheCuts) {
  for (const std::size_t size : {0U, 1U, 6U, 4096U, 100'003U}) {
    const auto items = random_items<U32>(size);
    const auto inclusive = reference::inclusive_scan(items, kMix);
    auto exclusive = reference::exclusive_scan(items, kMix, 7U);
    exclusive.push_back(reference::reduce(items, kMix, 7U));
    for (std::size_t seed = 0; seed < 5; ++seed) {
      const Stretch own = stretch(size, seed);
      const auto x = q.upload(part(items, own));
      const auto y = q.allocate<U32>(own.count + 1);
      EXPECT_EQ(up::mpi::reduce(MPI_COMM_WORLD, q, x, kMix, 7U).get(), exclusive.back());
      up::mpi::reduce(MPI_COMM_WORLD, q, x, y.slice(0, 1), kMix, 7U);
      EXPECT_EQ(q.download(y)[0], exclusive.back());
      up::mpi::exclusive_scan(MPI_COMM_WORLD, q, x, y, kMix, 7U);
      EXPECT_EQ(q.download(y), part(exclusive, {own.first, own.count + 1})) << "seed " << seed;
      up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, x, kMix);
      EXPECT_EQ(q.download(x), part(inclusive, own)) << "seed " << seed;
    }
  }
}

TEST_F(Results, FollowTheCommunicatorsOrder) {
  MPI_Comm backwards = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -static_cast<int>(rank), &backwards);
  std::vector<float> items;
  for (const U32 bits : random_items<U32>(1000 * ranks)) items.push_back(static_cast<float>(bits % 10007) / 7);
  const Stretch own{1000 * (ranks - 1 - rank), 1000};
  const auto x = q.upload(part(items, own));
  const auto [sum, count] = up::mpi::reduce(backwards, q, up::zip(x, up::cast<int>(x >= 0))).get();
  EXPECT_EQ(sum, reference::reduce(items));
  EXPECT_EQ(count, items.size());
  up::mpi::exclusive_scan(backwards, q, x, x);
  EXPECT_EQ(q.download(x), part(reference::exclusive_scan(items), own));
  MPI_Comm_free(&backwards);
}

TEST_F(Results, EachRankGetsADeviceOfTheChosenBackend) {
  const up::Device usual;
  const up::Device local = up::mpi::local_device(MPI_COMM_WORLD);
  EXPECT_EQ(local.id().substr(0, 3), usual.id().substr(0, 3));
  EXPECT_TRUE(usual.info().is_gpu ? local.info().is_gpu : local == usual);
}

}  // namespace
