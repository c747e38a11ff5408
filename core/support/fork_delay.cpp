#include "support/fork_delay.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace upsweep::detail {
namespace {

using namespace std::chrono_literals;

std::atomic<int> forks = 0;  // under way
std::atomic<int> delays = 0;
thread_local constinit int own_delays = 0;

template <class Test>
bool wait_until(const Test& is_done) {
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  while (!is_done() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(100us);
  return is_done();
}

void before_fork() {
  ++forks;
  wait_until([] { return delays == own_delays; });
}

void in_child() {
  forks = 0;
  delays = own_delays;
}

[[maybe_unused]] const int kWatching = pthread_atfork(before_fork, [] { --forks; }, in_child);

}  // namespace

ForkDelay::ForkDelay() {
  ++own_delays;
  ++delays;
  for (bool has_patience = true; has_patience && forks != 0; ++delays) {
    --delays;  // the fork came first
    has_patience = wait_until([] { return forks == 0; });
  }
}

ForkDelay::~ForkDelay() {
  --delays;
  --own_delays;
}

}  // namespace upsweep::detail
