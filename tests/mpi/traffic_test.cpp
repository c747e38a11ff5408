// Watches the messages, through MPI's profiling interface.

#include <algorithm>
#include <bit>
#include <utility>

#include "world.hpp"

namespace {

struct Traffic {
  std::size_t collectives = 0;
  std::size_t steps = 0;  ///< Between two ranks.
  std::size_t bytes = 0;  ///< That this rank gave.
  std::size_t longest = 0;
};

Traffic traffic;

void note(std::size_t& calls, int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  const auto bytes = static_cast<std::size_t>(count) * static_cast<std::size_t>(size);
  ++calls;
  traffic.bytes += bytes;
  traffic.longest = std::max(traffic.longest, bytes);
}

TEST_F(World, AScansTrafficGrowsOnlyWithLogarithms) {
  const auto traffic_of = [&](std::size_t count) {
    traffic = {};
    up::mpi::inclusive_scan(MPI_COMM_WORLD, q, up::iota<U32>(count), up::discard, up::max);
    return traffic;
  };
  const Traffic small = traffic_of(1 << 10);
  const Traffic large = traffic_of(1 << 20);
  EXPECT_EQ(large.collectives, ranks == 1 ? 0 : 2);
  // It makes one scan of the sizes, and one of the totals.
  EXPECT_LE(large.steps, ranks == 1 ? 0 : 2 * (1 + std::bit_width(ranks - 2)));
  EXPECT_EQ(large.steps, small.steps);
  EXPECT_LT(large.longest, 400);
}

TEST_F(World, AnItemCrossesAtMostOnce) {
  constexpr std::size_t kCount = 200'000;
  constexpr std::size_t kForSplitters = 200'000;
  const auto x = q.allocate<U64>(kCount);
  const auto bytes_sent = [&](const auto& keys) {
    traffic = {};
    up::mpi::sort(MPI_COMM_WORLD, q, keys, x);
    return traffic.bytes;
  };
  const auto mixed = up::iota(kCount) * ranks + rank;
  EXPECT_LE(bytes_sent(mixed), kCount * sizeof(U64) * (ranks - 1) / ranks + kForSplitters);
  EXPECT_LE(bytes_sent(x), kForSplitters);
  EXPECT_LE(bytes_sent(mixed * 0U), kForSplitters);
}

TEST_F(World, LongMessagesGoInPieces) {
  const auto items = random_items<U64>(5000);
  const Stretch own = stretch(items.size(), 0);
  const auto x = q.upload(part(items, own));
  const auto best = q.allocate<U64>(900);
  const auto counts = q.allocate<std::size_t>(512);
  const std::size_t usual = std::exchange(up::detail::most_mpi_bytes, 1001);
  traffic = {};
  up::mpi::top_k(MPI_COMM_WORLD, q, x, best);
  up::mpi::histogram(MPI_COMM_WORLD, q, x % 512U, counts);
  up::mpi::sort(MPI_COMM_WORLD, q, x, x);
  up::detail::most_mpi_bytes = usual;

  EXPECT_EQ(traffic.longest, ranks == 1 ? 0 : 1001);
  EXPECT_TRUE(same(q.download(best), reference::top_k(items, best.size())));
  const auto indices = tabulate(items.size(), [&](std::size_t i) { return items[i] % 512; });
  EXPECT_TRUE(same(q.download(counts), reference::histogram(indices, counts.size())));
  EXPECT_TRUE(same(q.download(x), part(reference::sort(items), own)));
}

TEST_F(World, TheProgramsOwnReceiveTakesNothing) {
  std::size_t received = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, sizeof received, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  EXPECT_EQ(up::mpi::reduce(MPI_COMM_WORLD, q, up::iota<U32>(3)).get(), 3 * ranks);
  MPI_Send(&rank, sizeof rank, MPI_BYTE, static_cast<int>((rank + 1) % ranks), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ((received + 1) % ranks, rank);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): these are MPI's
int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  note(traffic.collectives, count, type);
  return PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Bcast(void* items, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  note(traffic.collectives, count, type);
  return PMPI_Bcast(items, count, type, root, comm);
}

int MPI_Sendrecv(const void* in, int count, MPI_Datatype type, int to, int tag, void* out, int out_count,
                 MPI_Datatype out_type, int from, int out_tag, MPI_Comm comm, MPI_Status* status) {
  note(traffic.steps, count, type);
  return PMPI_Sendrecv(in, count, type, to, tag, out, out_count, out_type, from, out_tag, comm, status);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
