// Counts the collectives, through MPI's profiling interface.

#include "world.hpp"

namespace {

struct Traffic {
  int collectives = 0;
  int bytes = 0;
};

Traffic traffic;

void note(int count, MPI_Datatype type) {
  int size = 0;
  MPI_Type_size(type, &size);
  ++traffic.collectives;
  traffic.bytes += count * size;
}

TEST_F(World, TrafficGrowsOnlyWithTheLogarithm) {
  const auto traffic_of = [&](std::size_t count) {
    traffic = {};
    up::mpi::inclusive_scan(MPI_COMM_WORLD, q, up::iota<U32>(count), up::discard, up::max);
    return traffic;
  };
  const Traffic small = traffic_of(1 << 10);
  const Traffic large = traffic_of(1 << 20);
  EXPECT_EQ(small.collectives, ranks == 1 ? 0 : 4);
  EXPECT_EQ(large.collectives, small.collectives);
  EXPECT_EQ(large.bytes - small.bytes, ranks == 1 ? 0 : 10 * 2 * sizeof(U32));
  EXPECT_LT(large.bytes, 400);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): these are MPI's
int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  note(count, type);
  return PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Exscan(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  note(count, type);
  return PMPI_Exscan(in, out, count, type, op, comm);
}

int MPI_Bcast(void* items, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  note(count, type);
  return PMPI_Bcast(items, count, type, root, comm);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
