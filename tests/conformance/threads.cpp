// Concurrent callers, and the OpenMP settings under which the CPU backend may find itself.

#include <omp.h>

#include <cstddef>
#include <exception>
#include <functional>
#include <iterator>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "support/child.hpp"
#include "support/processors.hpp"
#include "support/segments.hpp"

namespace conformance {
namespace {

#define NEEDS_OPENMP(q) SKIP_UNLESS(is_cpu(q), "only the cpu backend follows OpenMP's settings")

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
      {{"OMP_NUM_THREADS", "128"}},
  };
  for (const Environment& setting : settings) {
    EXPECT_TRUE(Child(q, "work_in_and_out_of_a_region", setting).succeeds()) << testing::PrintToString(setting);
  }
}

CHILD_PROGRAM(count_threads_after_work) {
  in_threads([](std::size_t index) { work_as_caller(up::Queue(), index); });
  EXPECT_LT(std::ssize(backend_threads()), count_processors());
}

DEVICE_TEST(Threads, NeverOutnumberTheProcessors) {
  NEEDS_OPENMP(q);
  const Environment too_many = {{"OMP_NUM_THREADS", std::to_string(count_processors() + 126)}};
  EXPECT_TRUE(Child(q, "count_threads_after_work", too_many).succeeds());
}

CHILD_PROGRAM(work_on_one_thread) {
  if (argument == "set") omp_set_num_threads(1);
  EXPECT_TRUE(does_ordinary_work(up::Queue(), 2'000'003));
  EXPECT_TRUE(backend_threads().empty());
}

DEVICE_TEST(Threads, KeepToOpenMpsLimits) {
  NEEDS_OPENMP(q);
  EXPECT_TRUE(Child(q, "work_on_one_thread", {{"OMP_NUM_THREADS", "1"}}).succeeds());
  EXPECT_TRUE(Child(q, "work_on_one_thread", {{"OMP_THREAD_LIMIT", "1"}}).succeeds());
  EXPECT_TRUE(Child(q, "work_on_one_thread", {}, "set").succeeds());
}

}  // namespace
}  // namespace conformance
