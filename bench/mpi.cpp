// upsweep-bench-mpi: calls among ranks, beside the plain call on each rank's own items.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <regex>
#include <stdexcept>
#include <string>
#include <tuple>
#include <upsweep/mpi.hpp>
#include <utility>
#include <vector>

#include "median.hpp"

namespace up = upsweep;
using bench::median;

namespace {

using Call = std::function<void()>;

/// From when every rank is ready until the last has finished.
double seconds_of(const up::Queue& q, const Call& call) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  call();
  q.finish();
  double seconds = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

/// The cases of one size.
class Cases {
 public:
  Cases(const up::Queue& q, std::size_t rank, std::size_t count, std::regex filter)
      : q_(q), rank_(rank), count_(count), filter_(std::move(filter)) {}

  void run() const {
    const auto x = random<float>();
    const auto y = q_.allocate<float>(count_);
    compare("scan", [&] { up::inclusive_scan(q_, x, y); }, [&] { up::mpi::inclusive_scan(world_, q_, x, y); });
    compare(
        "reduce", [&] { up::reduce(q_, x, y.slice(0, 1)); }, [&] { up::mpi::reduce(world_, q_, x, y.slice(0, 1)); });
    compare(
        "exact_sum", [&] { std::ignore = up::reduce(q_, x, up::exact_sum); },
        [&] { std::ignore = up::mpi::reduce(world_, q_, x, up::exact_sum); });
    const auto best = q_.allocate<float>(std::min<std::size_t>(count_, 100));
    compare("top_k 100", [&] { up::top_k(q_, x, best); }, [&] { up::mpi::top_k(world_, q_, x, best); });

    const auto keys = random<std::uint32_t>();
    const auto bins = q_.allocate<float>(4096);
    const auto binned = up::by_index(x, keys & 4095U);
    compare(
        "histogram 4096", [&] { up::histogram(q_, keys & 4095U, bins); },
        [&] { up::mpi::histogram(world_, q_, keys & 4095U, bins); });
    compare(
        "exact bins 4096", [&] { up::reduce(q_, binned, bins, up::exact_sum); },
        [&] { up::mpi::reduce(world_, q_, binned, bins, up::exact_sum); });

    compare_sorts("sort uint32", keys);
    compare_sorts("sort uint64", random<std::uint64_t>());
    compare_sorts("sort float", x);
    const auto sorted = q_.allocate<std::uint32_t>(count_);
    if (compare(
            "sort pairs", [&] { up::sort_by_key(q_, keys, x, sorted, y); },
            [&] { up::mpi::sort_by_key(world_, q_, keys, x, sorted, y); })) {
      check_sorted(keys, sorted);
    }
  }

 private:
  template <class T>
  [[nodiscard]] up::Buffer<T> random() const {
    auto items = q_.allocate<T>(count_);
    up::map(q_, up::iota(count_), items, [&](auto i) {
      if constexpr (std::is_integral_v<T>) {
        const auto bits = up::random::bits(rank_, i);
        return up::cast<T>(up::cast<std::uint64_t>(std::get<0>(bits)) << 32U | std::get<1>(bits));
      } else {
        return up::random::uniform<T>(rank_, i);
      }
    });
    return items;
  }

  /// Returns whether the filter let it run.
  bool compare(const std::string& name, const Call& plain, const Call& among) const {
    if (!std::regex_search(name, filter_)) return false;
    const double first = seconds_of(q_, plain) + seconds_of(q_, among);
    std::vector<double> plain_times(first > 1 ? 7 : 41);
    std::vector<double> among_times(plain_times.size());
    for (std::size_t round = 0; round < plain_times.size(); ++round) {
      plain_times[round] = seconds_of(q_, plain);
      among_times[round] = seconds_of(q_, among);
    }
    const double alone = median(plain_times);
    const double together = median(among_times);
    if (rank_ == 0) {
      fmt::print("{:<16}{:>14}{:>12.1f}{:>12.1f}{:>8.2f}\n", name, count_, alone * 1e6, together * 1e6,
                 together / alone);
    }
    return true;
  }

  template <class T>
  void compare_sorts(const std::string& name, const up::Buffer<T>& keys) const {
    const auto sorted = q_.allocate<T>(count_);
    if (compare(name, [&] { up::sort(q_, keys, sorted); }, [&] { up::mpi::sort(world_, q_, keys, sorted); }))
      check_sorted(keys, sorted);
  }

  /// Each key is the greatest so far, through all the ranks, and their sum is as it was.
  template <class T>
  void check_sorted(const up::Buffer<T>& keys, const up::Buffer<T>& sorted) const {
    const auto greatest = q_.allocate<T>(count_);
    up::mpi::inclusive_scan(world_, q_, sorted, greatest, up::max);
    const auto sum = [&](const auto& items) { return up::mpi::reduce(world_, q_, items, up::exact_sum).get(); };
    if (sum(up::cast<std::size_t>(greatest != sorted)) != 0 || sum(sorted) != sum(keys))
      throw std::runtime_error("a sort's result is wrong");
  }

  MPI_Comm world_ = MPI_COMM_WORLD;
  up::Queue q_;
  std::size_t rank_;
  std::size_t count_;
  std::regex filter_;
};

void run(const std::vector<std::size_t>& counts, const std::regex& filter) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const up::Queue q(up::mpi::local_device(MPI_COMM_WORLD));
  if (rank == 0) {
    fmt::print("Ranks: {}, the first on {}\n\n{:<16}{:>14}{:>12}{:>12}{:>8}\n", ranks, q.device().id(), "",
               "items a rank", "plain µs", "MPI µs", "ratio");
  }
  for (const std::size_t count : counts) Cases(q, static_cast<std::size_t>(rank), count, filter).run();
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Times calls among MPI ranks, on the devices that UPSWEEP_BACKEND names.", "upsweep-bench-mpi");
  std::vector<std::size_t> counts = {1'000, 1'000'000, 100'000'000};
  std::string filter;
  app.add_option("--count", counts, "The items on each rank")->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--filter", filter, "Run the cases whose names contain a match of this")->type_name("REGEX");
  CLI11_PARSE(app, argc, argv);
  const std::regex pattern(filter, std::regex::icase);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  run(counts, pattern);
  MPI_Finalize();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-bench-mpi: %s\n", error.what());
  return 1;
}
