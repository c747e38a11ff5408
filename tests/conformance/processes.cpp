// The start and end of a process, and fork.

#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <latch>
#include <mutex>
#include <string>
#include <thread>
#include <upsweep/cpu.hpp>
#include <upsweep/launch.hpp>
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

/// The status with which a forked child ends.
int in_a_fork(const std::function<Outcome()>& body) {
  const pid_t id = fork();
  if (id == 0) {
    start_watchdog();
    // qemu 7 fails an assertion if the child of a process with threads starts one.
    if (emulator() != nullptr) omp_set_num_threads(1);
    _exit(body());
  }
  int status = -1;
  EXPECT_EQ(waitpid(id, &status, 0), id);
  EXPECT_TRUE(WIFEXITED(status)) << "signal " << WTERMSIG(status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

CHILD_PROGRAM(work_across_fork) {
  const up::Queue q;
  EXPECT_TRUE(does_ordinary_work(q, kCount));
  const std::vector<std::function<up::Queue()>> queues = {[&] { return q; }, [&] { return up::Queue(q.device()); }};
  for (const auto& open_queue : queues)
    EXPECT_EQ(in_a_fork([&] { return try_work(open_queue); }), is_cpu(q) ? right : refused);
  EXPECT_TRUE(does_ordinary_work(q, kCount));
}

DEVICE_TEST(Processes, AfterForkTheCpuWorksAndOthersRefuse) { EXPECT_TRUE(Child(q, "work_across_fork").succeeds()); }

/// Allocates, can fault, and needs a kernel of its own for each variant.
Outcome do_some_of_everything(const up::Queue& q, int variant) {
  const auto x = q.upload(std::vector(50'000, 1));
  const auto weigh = [&](auto i) {
    auto sum = x[i / 2];
    for (int bits = variant; bits != 0; bits /= 2) sum = bits % 2 == 1 ? sum * x[i] : sum / x[i];
    return sum;
  };
  return up::reduce(q, up::transform(up::iota<int>(x.size()), weigh)).get() == 50'000 ? right : wrong;
}

CHILD_PROGRAM(fork_while_other_threads_work) {
  const up::Queue shared;
  std::atomic<int> variant = 0;
  const std::jthread compiles([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) do_some_of_everything(shared, ++variant);
  });
  const std::jthread makes_queues([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) do_some_of_everything(up::Queue(), 0);
  });
  for (int round = 0; round < std::stoi(argument); ++round) {
    ASSERT_EQ(in_a_fork([&] { return do_some_of_everything(round % 2 == 0 ? shared : up::Queue(), variant); }), right)
        << "in round " << round;
  }
}

DEVICE_TEST(Processes, AForkFindsNoLockHeld) {
  SKIP_UNLESS(is_cpu(q), "only the cpu backend works after a fork");
  EXPECT_TRUE(Child(q, "fork_while_other_threads_work", {{"UPSWEEP_CPU_COMPILER", "off"}}, "200").succeeds());
}

DEVICE_TEST(Processes, AForkFindsNoCompileUnderWay) {
  SKIP_UNLESS(is_cpu(q), "only the cpu backend works after a fork");
  const Environment eager = {{"UPSWEEP_CPU_COMPILE_AT_ONCE", "1"}, {"UPSWEEP_CACHE_MIB", "0"}};
  SKIP_UNLESS(!up::cpu::check_compiler().path.empty(), "there is no compiler for native code");
  EXPECT_TRUE(Child(q, "fork_while_other_threads_work", eager, "6").succeeds());
}

CHILD_PROGRAM(fork_while_the_users_code_holds_a_lock) {
  const up::Queue q;
  const auto x = q.upload<int>({1, 2, 3});
  const auto y = q.allocate<int>(3);
  up::Carry<int> carry;
  std::latch are_inside(2);
  std::latch has_forked(1);
  std::once_flag once;
  const auto stay = [&] {
    are_inside.count_down();
    has_forked.wait();
  };
  const auto scan = [&](const up::Queue& queue, const std::function<void()>& in_lambda) {
    const auto same = [&](auto v) {
      in_lambda();
      return v;
    };
    up::inclusive_scan(queue, up::transform(x, same), y, up::plus, carry);
    return queue.download(y) == std::vector{1, 3, 6} ? right : wrong;
  };
  const std::jthread has_the_queue([&] { up::launch(q, {1, 1}, stay); });
  const std::jthread has_the_carry([&] { scan(up::Queue(), [&] { std::call_once(once, stay); }); });
  are_inside.wait();
  EXPECT_EQ(in_a_fork([&] { return scan(q, [] {}); }), right);
  has_forked.count_down();
}

DEVICE_TEST(Processes, AForkTakesOverAnotherThreadsQueueAndCarry) {
  SKIP_UNLESS(is_cpu(q), "only the cpu backend works after a fork");
  EXPECT_TRUE(Child(q, "fork_while_the_users_code_holds_a_lock").succeeds());
}

}  // namespace
}  // namespace conformance
