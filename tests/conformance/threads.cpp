// Concurrent callers, and the OpenMP settings under which the CPU backend may find itself.

#include <omp.h>

#include <cstddef>
#include <exception>
#include <filesystem>
#include <functional>
#include <iterator>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "support/child.hpp"
#include "support/segments.hpp"

namespace conformance {
namespace {

#define NEEDS_OPENMP(q) SKIP_UNLESS(is_cpu(q), "only the cpu backend uses OpenMP")

constexpr std::size_t kThreads = 6;

/// Each caller has its own data and sizes. Nothing may be thrown out of a thread.
void work_as_caller(const up::Queue& q, std::size_t caller) try {
  for (const std::size_t n : Sizes{1 + caller, 5000 + 777 * caller, 300'000 - 40'001 * caller}) {
    EXPECT_TRUE(does_ordinary_work(q, n, caller)) << ", for caller " << caller;
  }
} catch (const std::exception& error) {
  ADD_FAILURE() << error.what();
}

void in_threads(const std::function<void(std::size_t)>& body) {
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  while (threads.size() < kThreads) {
    threads.emplace_back([&, index = threads.size()] {
      start.arrive_and_wait();
      body(index);
    });
  }
}

DEVICE_TEST(Threads, ShareOneQueue) {
  in_threads([&](std::size_t index) { work_as_caller(q, index); });
}

// These calls take several kernels each, between which another thread must not get at the queue's scratch memory.
void cut_as_caller(const up::Queue& q, std::size_t caller) try {
  for (std::size_t round = 0; round < 3; ++round) {
    const Sizes lengths = skewed_lengths(2000 + 777 * caller + round);
    EXPECT_TRUE(follows_the_tree(q, Segments::by_offsets(lengths), {Form::reduce, true}));
    EXPECT_TRUE(follows_the_tree(q, Segments::by_key(lengths), {Form::inclusive, false}));
    EXPECT_TRUE(follows_the_tree(q, Segments::rows(2, 8193 + 4000 * caller), {Form::reduce, true}));
    EXPECT_TRUE(follows_the_tree(q, Segments::columns(2001 + 4000 * caller, 3), {Form::exclusive, true}));
  }
} catch (const std::exception& error) {
  ADD_FAILURE() << error.what();
}

DEVICE_TEST(Threads, ShareOneQueueForSegments) {
  in_threads([&](std::size_t index) { cut_as_caller(q, index); });
}

DEVICE_TEST(Threads, HaveTheirOwnQueues) {
  in_threads([&](std::size_t index) { work_as_caller(up::Queue(q.device()), index); });
}

CHILD_PROGRAM(start_in_threads) {
  in_threads([](std::size_t index) { work_as_caller(up::Queue(), index); });
}

DEVICE_TEST(Threads, RaceToStartTheDeviceAndCompile) { EXPECT_TRUE(Child(q, "start_in_threads").succeeds()); }

void work_in_parallel_region(const up::Queue& q) {
#pragma omp parallel for num_threads(3) schedule(static, 1)
  for (std::size_t caller = 0; caller < kThreads; ++caller) {
    work_as_caller(caller % 2 == 0 ? q : up::Queue(q.device()), caller);
  }
}

DEVICE_TEST(Threads, InsideTheUsersParallelRegion) { work_in_parallel_region(q); }

CHILD_PROGRAM(work_in_and_out_of_a_region) {
  const up::Queue q;
  EXPECT_TRUE(does_ordinary_work(q, 2'000'003));
  work_in_parallel_region(q);
}

DEVICE_TEST(Threads, AnyNumberGivesTheSameBits) {
  NEEDS_OPENMP(q);
  const std::vector<Environment> settings = {
      {{"OMP_NUM_THREADS", "1"}},
      {{"OMP_NUM_THREADS", "3"}, {"OMP_MAX_ACTIVE_LEVELS", "2"}},
      {{"OMP_NUM_THREADS", "16"}, {"OMP_THREAD_LIMIT", "2"}},
      {{"OMP_NUM_THREADS", "16"}, {"OMP_THREAD_LIMIT", "1"}},  // too few even on two processors
      {{"OMP_NUM_THREADS", "16"}, {"OMP_DYNAMIC", "true"}},
      {{"OMP_NUM_THREADS", "128"}},
  };
  for (const Environment& setting : settings) {
    EXPECT_TRUE(Child(q, "work_in_and_out_of_a_region", setting).succeeds()) << testing::PrintToString(setting);
  }
}

std::ptrdiff_t count_threads() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

CHILD_PROGRAM(count_threads_after_work) {
  const up::Queue q;
  const std::ptrdiff_t before = count_threads();
  EXPECT_TRUE(does_ordinary_work(q, 8'000'003));
  EXPECT_LT(count_threads() - before, omp_get_num_procs());
}

// Threads wait for each other's totals, so one that has no processor holds up the rest.
DEVICE_TEST(Threads, NeverOutnumberTheProcessors) {
  NEEDS_OPENMP(q);
  const Environment too_many = {{"OMP_NUM_THREADS", std::to_string(omp_get_num_procs() + 126)}};
  EXPECT_TRUE(Child(q, "count_threads_after_work", too_many).succeeds());
}

}  // namespace
}  // namespace conformance
