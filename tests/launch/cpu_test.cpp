// What holds only for launches on the CPU.

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <set>
#include <stdexcept>
#include <thread>

#include "support.hpp"

namespace launch_test {
namespace {

// Each waits for the rest, as the caller would otherwise take the share of any that is slow to start.
DEVICE_TEST(Cpu, UsesAsManyThreadsAsOpenMpWould) {
  const auto threads = static_cast<std::size_t>(std::min(omp_get_max_threads(), omp_get_num_procs()));
  std::vector<std::thread::id> ids(threads);
  std::atomic<std::size_t> arrived = 0;
  up::launch(q, [&] {
    ids.at(up::thread_index()) = std::this_thread::get_id();
    ++arrived;
    for (int round = 0; round < 10'000 && arrived < threads; ++round) usleep(1000);
  });
  const std::set distinct(ids.begin(), ids.end());
  EXPECT_EQ(distinct.size(), threads);
  EXPECT_FALSE(distinct.contains({}));
}

DEVICE_TEST(Cpu, PassesOnAnExceptionAndCarriesOn) {
  const auto throws = [] {
    if (up::thread_index() == 63) throw std::domain_error("the last thread's");
  };
  EXPECT_THROW(up::launch(q, {8, 8}, throws), std::domain_error);
  const auto x = q.upload(std::vector<int>(9));
  up::launch(q, Visit{}, x, 9);
  EXPECT_EQ(q.download(x), ramp(9, 1));
}

DEVICE_TEST(Cpu, OutsideALaunchOneThreadHasEveryIndex) {
  up::launch(q, {5, 5}, [] {});
  std::vector<int> items(9);
  Visit{}(items.data(), 9);
  EXPECT_EQ(items, ramp(9, 1));
}

DEVICE_TEST(Cpu, LaunchesOnAnotherQueueFromInsideALaunch) {
  std::vector<int> items(6);
  std::vector<std::vector<int>> inner(6, std::vector<int>(50));
  up::launch(q, {3, 1}, [&] {
    for (const std::size_t i : up::grid_stride(inner.size())) {
      up::launch(up::Queue(q.device()), {7, 1}, Visit{}, inner[i].data(), 50);
    }
    Visit{}(items.data(), 6);
  });
  EXPECT_EQ(items, ramp(6, 1));
  EXPECT_EQ(inner, std::vector(6, ramp(50, 1)));
}

DEVICE_TEST(Cpu, SharesOutIndicesPast32Bits) {
  std::vector<std::int64_t> firsts(4);
  up::launch(q, {4, 1}, [&] { firsts[up::thread_index()] = *up::grid_stride((std::int64_t{1} << 34) + 1).begin(); });
  EXPECT_EQ(firsts, (std::vector<std::int64_t>{0, (1LL << 32) + 1, (2LL << 32) + 1, (3LL << 32) + 1}));
}

// A GPU's way of sharing out indices, run on the host.
TEST(Interleaving, GivesEachIndexToOneThreadWithNoOverflow) {
  for (const std::size_t threads : {1UL, 2UL, 100UL, 127UL, 128UL, 300UL}) {
    std::vector<int> visits(127);
    for (std::size_t thread = 0; thread < threads; ++thread) {
      for (const std::int8_t i : up::detail::Share<std::int8_t, true>(127, {thread, threads})) {
        ASSERT_EQ(static_cast<std::size_t>(i) % threads, thread);
        ++visits.at(static_cast<std::size_t>(i));
      }
    }
    EXPECT_EQ(visits, std::vector(127, 1)) << threads << " threads";
  }
}

}  // namespace
}  // namespace launch_test
