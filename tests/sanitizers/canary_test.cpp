// Faults made on purpose. If one goes unnoticed, or does not end the program, the other tests here prove nothing.

#include <gtest/gtest.h>
#include <omp.h>

#include <atomic>
#include <climits>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

/// The compiler cannot see through this, so it neither warns of a fault nor removes it.
template <class T>
T hidden(T value) {
  const volatile T copy = value;
  return copy;
}

TEST(Address, SeesAnOverrun) {
  std::vector<int> items(4);
  EXPECT_DEATH(hidden(items.data())[4] = 1, "heap-buffer-overflow");
}

TEST(Address, SeesASignedOverflow) { EXPECT_DEATH(hidden(hidden(INT_MAX) + 1), "signed integer overflow"); }

void leak_and_exit() {
  // A thread that has ended leaves no copy of the address on a stack.
  std::thread([] { hidden(new int); }).join();
  std::exit(0);  // NOLINT(concurrency-mt-unsafe): there is one thread
}

TEST(Address, SeesALeak) { EXPECT_DEATH(leak_and_exit(), "detected memory leaks"); }

/// One thread of a parallel region hands a number to the other.
template <std::memory_order Order>
int hand_over() {
  int number = 0;
  std::atomic<bool> is_ready = false;
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    ++number;
    is_ready.store(true, Order);
  } else {
    while (!is_ready.load(std::memory_order_acquire)) std::this_thread::yield();
    ++number;
  }
  return number;
}

TEST(Thread, SeesAMissingReleaseInAParallelRegion) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // libgomp's threads do not survive a fork
  EXPECT_DEATH(hand_over<std::memory_order_relaxed>(), "data race");
}

TEST(Thread, KnowsWhereParallelRegionsStartAndEnd) {
  for (int region = 0; region < 3; ++region) EXPECT_EQ(hand_over<std::memory_order_release>(), 2);
}

}  // namespace
