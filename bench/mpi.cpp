// upsweep-bench-mpi: a scan and a reduce among ranks, beside the plain call on each rank's own items.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <functional>
#include <tuple>
#include <upsweep/mpi.hpp>
#include <vector>

#include "median.hpp"

namespace up = upsweep;
using bench::median;

namespace {

/// From when every rank is ready until the last has finished.
double seconds_of(const up::Queue& q, const std::function<void()>& call) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  call();
  q.finish();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

void run(const std::vector<std::size_t>& counts) {
  constexpr std::size_t kRounds = 41;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const up::Queue q(up::mpi::local_device(MPI_COMM_WORLD));
  if (rank == 0) {
    fmt::print("Ranks: {}, the first on {}\n\n{:<7}{:>14}{:>12}{:>12}{:>8}\n", ranks, q.device().id(), "",
               "floats a rank", "plain µs", "MPI µs", "ratio");
  }
  for (const std::size_t count : counts) {
    const auto x = q.allocate<float>(count);
    const auto y = q.allocate<float>(count);
    up::map(q, up::iota(count) * 2654435761U % 1000U, x);
    const auto compare = [&](const char* name, const std::function<void()>& plain, const std::function<void()>& among) {
      std::vector<double> plain_times(kRounds);
      std::vector<double> among_times(kRounds);
      for (std::size_t round = 0; round < kRounds; ++round) {
        plain_times[round] = seconds_of(q, plain);
        among_times[round] = seconds_of(q, among);
      }
      const double alone = median(plain_times);
      const double together = median(among_times);
      if (rank == 0) {
        fmt::print("{:<7}{:>14}{:>12.1f}{:>12.1f}{:>8.2f}\n", name, count, alone * 1e6, together * 1e6,
                   together / alone);
      }
    };
    compare("scan", [&] { up::inclusive_scan(q, x, y); }, [&] { up::mpi::inclusive_scan(MPI_COMM_WORLD, q, x, y); });
    compare(
        "reduce", [&] { std::ignore = up::reduce(q, x); },
        [&] { std::ignore = up::mpi::reduce(MPI_COMM_WORLD, q, x); });
  }
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Times calls among MPI ranks, on the devices that UPSWEEP_BACKEND names.", "upsweep-bench-mpi");
  std::vector<std::size_t> counts = {1'000, 1'000'000, 100'000'000};
  app.add_option("--count", counts, "The floats on each rank")->check(CLI::NonNegativeNumber)->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  run(counts);
  MPI_Finalize();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-bench-mpi: %s\n", error.what());
  return 1;
}
