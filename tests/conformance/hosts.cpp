// The cpu backend where threads are pinned, cannot be started, or do not get to run.

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <functional>
#include <map>
#include <span>
#include <thread>
#include <upsweep/cpu.hpp>
#include <upsweep/launch.hpp>
#include <vector>

#include "support/child.hpp"
#include "support/folds.hpp"
#include "support/processors.hpp"

namespace conformance {
namespace {

bool has_two_cores(const up::Queue& q) { return is_cpu(q) && count_processors() > 1; }

#define NEEDS_TWO_CORES(q) SKIP_UNLESS(has_two_cores(q), "it is for the cpu backend on several cores")

constexpr std::size_t kCount = 2'000'003;

const Environment kAnyThreads = {{"OMP_NUM_THREADS", ""}, {"UPSWEEP_CPU_COMPILER", "off"}};

/// By default it gives up only after so long that it never will be.
bool comes_true(const std::function<bool()>& condition, int seconds = 60) {
  for (int round = 0; round < 1000 * seconds && !condition(); ++round) usleep(1000);
  return condition();
}

/// Keeps this thread to one processor, for as long as it lives.
class Pinned {
 public:
  Pinned() {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    EXPECT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  }
  Pinned(const Pinned&) = delete;
  ~Pinned() { sched_setaffinity(0, sizeof before_, &before_); }

 private:
  cpu_set_t before_ = allowed_processors();
};

void expect_help_on_several_cores(const up::Queue& q) {
  const auto x = q.allocate<U32>(kCount);
  EXPECT_TRUE(comes_true([&] {
    up::fill(q, x, 1U);
    return std::ranges::any_of(backend_threads(), [](pid_t thread) {
      const cpu_set_t set = allowed_processors(thread);
      return CPU_COUNT(&set) > 1;
    });
  }));
}

CHILD_PROGRAM(start_on_one_core) {
  const up::Queue q;
  ASSERT_EQ(count_processors(), 1);
  EXPECT_TRUE(does_ordinary_work(q, kCount));
  EXPECT_TRUE(backend_threads().empty());
  cpu_set_t all;
  std::memset(&all, 0xFF, sizeof all);
  ASSERT_EQ(sched_setaffinity(0, sizeof all, &all), 0);
  expect_help_on_several_cores(q);

  const Pinned again;
  std::size_t threads = 0;
  up::launch(q, [&] { threads = up::thread_count(); });
  EXPECT_EQ(threads, 1U);
}

DEVICE_TEST(Hosts, EachCallUsesTheCoresThatItMay) {
  NEEDS_TWO_CORES(q);
  const Pinned pinned;
  EXPECT_TRUE(Child(q, "start_on_one_core", kAnyThreads).succeeds());
}

CHILD_PROGRAM(start_in_the_background) {
  const auto niceness = [] { return getpriority(PRIO_PROCESS, 0); };
  const auto expect_help_of_own_priority = [&] {
    const int own = niceness();
    std::atomic<int> arrived = 0;
    up::launch(up::Queue(), {2, 1}, [&] {
      EXPECT_EQ(niceness(), own);
      ++arrived;
      EXPECT_TRUE(comes_true([&] { return arrived == 2; }));
    });
  };
  std::jthread([&] {
    ASSERT_EQ(setpriority(PRIO_PROCESS, 0, niceness() + 1), 0);
    expect_help_of_own_priority();
  }).join();
  expect_help_of_own_priority();
}

DEVICE_TEST(Hosts, EachCallHasHelpOfItsOwnPriority) {
  NEEDS_TWO_CORES(q);
  EXPECT_TRUE(Child(q, "start_in_the_background", kAnyThreads).succeeds());
}

CHILD_PROGRAM(work_where_openmp_binds) { expect_help_on_several_cores(up::Queue()); }

DEVICE_TEST(Hosts, OpenMpsBindingLeavesACallAllOfItsPlaces) {
  NEEDS_TWO_CORES(q);
  Environment bound = kAnyThreads;
  bound["OMP_PROC_BIND"] = "true";
  EXPECT_TRUE(Child(q, "work_where_openmp_binds", bound).succeeds());
}

CHILD_PROGRAM(work_with_no_room_for_a_thread) {
  const up::Queue q;
  pthread_attr_t usual;
  pthread_attr_t vast;
  pthread_getattr_default_np(&usual);
  pthread_getattr_default_np(&vast);
  pthread_attr_setstacksize(&vast, std::size_t{1} << 60);
  pthread_setattr_default_np(&vast);
  ASSERT_THROW(std::jthread([] {}), std::system_error);

  EXPECT_TRUE(does_ordinary_work(q, kCount));
  std::atomic<int> visits = 0;
  up::launch(q, {7, 1}, [&] { ++visits; });
  EXPECT_EQ(visits, 7);

  pthread_setattr_default_np(&usual);
  expect_help_on_several_cores(q);
  pthread_attr_destroy(&usual);
  pthread_attr_destroy(&vast);
}

DEVICE_TEST(Hosts, ACallDoesWithoutThreadsThatCannotStart) {
  NEEDS_TWO_CORES(q);
  EXPECT_TRUE(Child(q, "work_with_no_room_for_a_thread", kAnyThreads).succeeds());
}

CHILD_PROGRAM(repeat_with_more_help) {
  const up::Queue q;
  const auto x = q.upload(std::vector<U32>(kCount));
  up::launch(up::Queue(), [&] {  // which has all the helpers
    if (up::thread_index() == 0) up::inclusive_scan(q, x, x, kMix);
  });
  const std::size_t scratch = q.device().statistics().scratch_bytes;
  up::inclusive_scan(q, x, x, kMix);
  EXPECT_EQ(q.device().statistics().scratch_bytes, scratch);
}

DEVICE_TEST(Hosts, ARepeatWithMoreHelpNeedsNoMoreMemory) {
  NEEDS_TWO_CORES(q);
  EXPECT_TRUE(Child(q, "repeat_with_more_help", kAnyThreads).succeeds());
}

CHILD_PROGRAM(work_with_stopped_threads) {
  static std::atomic<std::size_t> stopped = 0;
  const up::Queue q;
  expect_help_on_several_cores(q);
  std::signal(SIGPROF, [](int) {
    for (++stopped;;) pause();
  });
  const std::vector<pid_t> threads = backend_threads();
  for (const pid_t thread : threads) ASSERT_EQ(tgkill(getpid(), thread, SIGPROF), 0);
  ASSERT_TRUE(comes_true([&] { return stopped == threads.size(); }));
  for (const std::size_t count : Sizes{100'000, kCount}) EXPECT_TRUE(does_ordinary_work(q, count));
  up::launch(q, [] {});
}

DEVICE_TEST(Hosts, ACallNeverWaitsForAThreadToStartRunning) {
  NEEDS_TWO_CORES(q);
  EXPECT_TRUE(Child(q, "work_with_stopped_threads", kAnyThreads).succeeds());
}

/// Items, of which one page stops the thread that first reads it, until another has written the last of them.
struct Trap {
  static constexpr std::size_t kItems = 3 * 4096 * 600;
  static constexpr U32 kLast = 12345;

  static inline const auto page_bytes = static_cast<std::size_t>(getpagesize());
  static inline std::span<U32> items;
  static inline int patience = 1;  // seconds
  static inline std::atomic<bool> was_passed = false;

  static void* page() { return reinterpret_cast<char*>(items.data()) + (kItems * 3 / page_bytes + 3) * page_bytes; }

  static void spring(int /*signal*/) {
    mprotect(page(), page_bytes, PROT_READ | PROT_WRITE);
    was_passed = comes_true([] { return std::atomic_ref(items.back()) != kLast; }, patience);
  }
};

using Scan = std::function<void(const up::Queue&, const up::Buffer<U32>&)>;

// Between them they take each of the cpu backend's trees.
const std::map<std::string, Scan> kScans = {
    {"array", [](auto& q, auto& x) { up::inclusive_scan(q, x, x, kMix); }},
    {"sums", [](auto& q, auto& x) { up::exclusive_scan(q, x, x); }},
    {"narrow", [](auto& q, auto& x) { up::inclusive_scan(q, up::columns(x, 3), x, kMix); }},
    {"narrow sums", [](auto& q, auto& x) { up::inclusive_scan(q, up::columns(x, 3), x); }},
    {"wide", [](auto& q, auto& x) { up::inclusive_scan(q, up::along(x, {3, 4096, 600}, 1), x, kMix); }},
};

CHILD_PROGRAM(scan_past_a_stopped_thread) {
  const up::Queue q;
  auto input = random_items<U32>(Trap::kItems, 1);
  input.back() = Trap::kLast;
  void* const memory = mmap(nullptr, 4 * Trap::kItems, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Trap::items = {static_cast<U32*>(memory), Trap::kItems};
  std::vector expected = input;
  {
    const Pinned alone;
    kScans.at(argument)(q, up::cpu::wrap(q, expected));
  }
  // On a busy host the trap may catch the thread that stands in for a late one, which must then wait for it.
  for (; !Trap::was_passed && Trap::patience < 64; Trap::patience *= 2) {
    std::ranges::copy(input, Trap::items.begin());
    std::signal(SIGSEGV, Trap::spring);
    mprotect(Trap::page(), Trap::page_bytes, PROT_NONE);
    kScans.at(argument)(q, up::cpu::wrap(q, Trap::items));
    EXPECT_TRUE(std::ranges::equal(Trap::items, expected));
  }
  EXPECT_TRUE(Trap::was_passed);
}

DEVICE_TEST(Hosts, AScanGoesOnPastAThreadThatStops) {
  NEEDS_TWO_CORES(q);
  Environment two = kAnyThreads;
  two["OMP_NUM_THREADS"] = "2";
  for (const auto& [name, scan] : kScans)
    EXPECT_TRUE(Child(q, "scan_past_a_stopped_thread", two, name).succeeds()) << name;
}

// If each cost as much as those before it, they would need minutes of processor time.
CHILD_PROGRAM(keep_many_queues) {
  const rlimit seconds{30, 30};
  ASSERT_EQ(setrlimit(RLIMIT_CPU, &seconds), 0);
  const up::Device device;
  std::vector<up::Queue> queues;
  while (queues.size() < 300'000) queues.emplace_back(device);
  EXPECT_TRUE(does_ordinary_work(queues.back(), 100));
}

DEVICE_TEST(Hosts, QueuesMayBeVeryMany) {
  SKIP_UNLESS(is_cpu(q), "a driver has limits of its own");
  EXPECT_TRUE(Child(q, "keep_many_queues").succeeds());
}

}  // namespace
}  // namespace conformance
