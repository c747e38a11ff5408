// A fork while another thread is starting a backend or opening a device, and never finishes.

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <latch>
#include <string>
#include <thread>
#include <upsweep/device.hpp>

#include "stand_in.hpp"
#include "support/fork_delay.hpp"

namespace upsweep::test {
namespace {

constexpr unsigned kPatience = 20;  // seconds

bool is_refused_for_the_fork(const char* name) try {
  const Device device(name);
  return false;
} catch (const Error& error) {
  return std::string(error.what()).find("forked") != std::string::npos;
}

[[noreturn]] void fork_during_stall(const std::string& backend, const char* behaviour) {
  alarm(2 * kPatience);
  const std::string variable = "STAND_IN_" + backend;
  setenv(variable.c_str(), behaviour, 1);
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0 || dup2(ends[1], kStallDescriptor) < 0) std::abort();
  std::thread([&] { const Device device(backend); }).detach();
  if (char byte = 0; read(ends[0], &byte, 1) != 1) std::abort();

  const pid_t child = fork();
  if (child == 0) {
    alarm(kPatience);
    unsetenv(variable.c_str());
    const bool is_right = Device("cpu").id() == "cpu:0" && (backend == "cpu" || is_refused_for_the_fork("cuda"));
    std::_Exit(is_right ? 0 : 1);
  }
  int status = 0;
  std::_Exit(waitpid(child, &status, 0) == child && status == 0 ? 0 : 1);
}

TEST(AForkedChild, OpensTheCpuWhateverAnotherThreadWasOpening) {
  for (const char* backend : {"cpu", "cuda"}) {
    for (const char* behaviour : {"stalls at the start", "stalls as it opens"}) {
      EXPECT_EXIT(fork_during_stall(backend, behaviour), testing::ExitedWithCode(0), "") << backend << " " << behaviour;
    }
  }
}

TEST(AFork, WaitsWhileAnotherThreadLoadsALibrary) {
  std::latch is_loading(1);
  std::atomic<bool> has_loaded = false;
  const std::jthread loader([&] {
    const detail::ForkDelay delay;
    is_loading.count_down();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    has_loaded = true;
  });
  is_loading.wait();
  const pid_t child = fork();
  if (child == 0) std::_Exit(has_loaded ? 0 : 1);
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace upsweep::test
