// Each rank has some records, and learns where each of them goes in a file that they all share.

#include <cstdio>
#include <exception>
#include <upsweep/mpi.hpp>

namespace up = upsweep;

int main(int argc, char** argv) try {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  const up::Queue q(up::mpi::local_device(MPI_COMM_WORLD));
  const auto sizes = q.upload({10, 20, 30 + rank});
  const auto offsets = q.allocate<long>(sizes.size() + 1);  // the last is where the next rank starts
  up::mpi::exclusive_scan(MPI_COMM_WORLD, q, sizes, offsets);

  const auto found = q.download(offsets);
  std::printf("rank %d writes bytes %ld to %ld\n", rank, found.front(), found.back());
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
