// Concurrent callers of the code that CUDA and HIP share. The vendor fails a test that releases what is in use, or
// leaks, and TSan watches the rest.

#include <gtest/gtest.h>

#include <exception>
#include <functional>
#include <latch>
#include <thread>
#include <vector>

#include "rig.hpp"

namespace upsweep::test {
namespace {

class GpuThreads : public testing::Test {
 protected:
  /// Each thread makes every kind of call, starting from a different one, after `prepare` has seen its work.
  void run_every_step(const std::function<void(Work&)>& prepare) {
    constexpr std::size_t kThreads = 4;
    std::vector<Work> works;
    while (works.size() < kThreads) prepare(works.emplace_back(Device(rig.device), 1 << 14));
    std::latch start(kThreads);
    std::vector<std::jthread> threads;
    while (threads.size() < kThreads) {
      threads.emplace_back([&, index = threads.size()] {
        start.arrive_and_wait();
        run_from(index, works[index]);
      });
    }
  }

  FakeVendor vendor;
  Rig rig{vendor};

 private:
  static void run_from(std::size_t first, Work& work) try {
    for (std::size_t i = first; i < first + 5 * steps().size(); ++i) steps()[i % steps().size()].run(work);
    EXPECT_EQ(work.q.download(work.in), work.items);
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
};

TEST_F(GpuThreads, HaveTheirOwnQueues) {
  run_every_step([](Work& /*work*/) {});
}

TEST_F(GpuThreads, ShareOneQueue) {
  run_every_step([&](Work& work) {
    work.q = rig.work.q;
    work.queues = rig.work.queues;
  });
}

// A thread that finds no room waits for the other threads' queues, and releases what they hold.
TEST_F(GpuThreads, TakeRoomFromOneAnother) {
  constexpr std::size_t kBytes = 1 << 20;
  const auto churn = [&] {
    const Queue q(rig.work.q.device());
    int made = 0;
    for (int round = 0; round < 200; ++round) {
      try {
        fill(q, q.allocate<std::uint8_t>(kBytes), 0);
        ++made;
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), Errc::out_of_memory) << error.what();  // the other thread took the room first
      }
    }
    EXPECT_GT(made, 8);
  };
  vendor.capacity = 8 * kBytes;
  const std::jthread other(churn);
  churn();
}

}  // namespace
}  // namespace upsweep::test
