// The start and end of a process, and fork.

#include <sys/wait.h>
#include <unistd.h>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "support/child.hpp"
#include "support/folds.hpp"
#include "support/statics.hpp"

namespace conformance {
namespace {

constexpr std::size_t kCount = 1'000'003;

CHILD_PROGRAM(exit_with_statics) {
  static up::Buffer<int> early;  // made before the library's own statics
  static const up::Queue q;
  early = q.upload(std::vector(kCount, 1));
  static const up::Scalar<I64> total = up::reduce(q, early);
  static const up::Event event = q.record();
  EXPECT_EQ(total.get(), static_cast<int>(kCount));

  const up::Queue other;
  const auto buffer = other.upload(std::vector(kCount, 1));
  keep_in_library(other, buffer);
  for (int i = 0; i < 10; ++i) up::inclusive_scan(other, buffer, buffer);  // still running at exit
}

DEVICE_TEST(Processes, ExitWithStaticHandlesAndPendingWork) { EXPECT_TRUE(Child(q, "exit_with_statics").succeeds()); }

enum Outcome : U8 { right, wrong, refused };

Outcome try_work(const std::function<up::Queue()>& open_queue) try {
  return does_ordinary_work(open_queue(), kCount, 2) ? right : wrong;
} catch (const up::Error& error) {
  return std::string(error.what()).find("fork") == std::string::npos ? wrong : refused;
}

CHILD_PROGRAM(work_across_fork) {
  const up::Queue q;
  EXPECT_TRUE(does_ordinary_work(q, kCount));
  const std::vector<std::function<up::Queue()>> queues = {[&] { return q; }, [&] { return up::Queue(q.device()); }};
  for (const auto& open_queue : queues) {
    const pid_t id = fork();
    ASSERT_GE(id, 0);
    if (id == 0) {
      start_watchdog();
      _exit(try_work(open_queue));
    }
    int status = 0;
    ASSERT_EQ(waitpid(id, &status, 0), id);
    ASSERT_TRUE(WIFEXITED(status)) << "signal " << WTERMSIG(status);
    EXPECT_EQ(WEXITSTATUS(status), is_cpu(q) ? right : refused);
  }
  EXPECT_TRUE(does_ordinary_work(q, kCount));
}

DEVICE_TEST(Processes, AfterForkTheCpuWorksAndOthersRefuse) { EXPECT_TRUE(Child(q, "work_across_fork").succeeds()); }

CHILD_PROGRAM(fork_while_another_thread_allocates) {
  const up::Device cpu("cpu");
  const auto use_memory = [](const up::Queue& q) { return up::reduce(q, q.upload<int>({1, 2, 3})).get() == 6; };
  ASSERT_TRUE(use_memory(up::Queue(cpu)));
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) use_memory(up::Queue(cpu));
  });
  for (int round = 0; round < 100; ++round) {
    const pid_t id = fork();
    ASSERT_GE(id, 0);
    if (id == 0) {
      start_watchdog();
      _exit(use_memory(up::Queue(cpu)) ? right : wrong);
    }
    int status = 0;
    ASSERT_EQ(waitpid(id, &status, 0), id);
    ASSERT_EQ(status, 0) << "in round " << round;
  }
}

DEVICE_TEST(Processes, AForkFindsNoLockHeld) {
  SKIP_UNLESS(is_cpu(q), "only the cpu backend works after a fork");
  EXPECT_TRUE(Child(q, "fork_while_another_thread_allocates").succeeds());
}

}  // namespace
}  // namespace conformance
