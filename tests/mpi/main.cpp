// Usage: mpirun -n RANKS upsweep-mpi-test BACKEND...
//
// The ranks take the backends in turn.

#include <string>
#include <vector>

#include "world.hpp"

namespace {

std::vector<std::string> backends;

std::size_t ask(int (*question)(MPI_Comm, int*)) {
  int answer = 0;
  question(MPI_COMM_WORLD, &answer);
  return static_cast<std::size_t>(answer);
}

}  // namespace

World::World() : rank(ask(MPI_Comm_rank)), ranks(ask(MPI_Comm_size)), q(up::Device(backends[rank % backends.size()])) {}

int main(int argc, char** argv) {
  const auto call = [] { return up::mpi::local_device(MPI_COMM_WORLD); };
  const bool refuses_early = is_refused("MPI_Init", call);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  GTEST_FLAG_SET(brief, ask(MPI_Comm_rank) != 0);
  testing::InitGoogleTest(&argc, argv);
  backends.assign(argv + 1, argv + argc);
  if (backends.empty()) backends.emplace_back("auto");
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  EXPECT_TRUE(refuses_early);
  return refuses_early ? status : 1;
}
