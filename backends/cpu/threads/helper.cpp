#include "cpu/threads/helper.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "support/futex.hpp"

namespace upsweep::cpu {
namespace {

using namespace std::chrono_literals;

/// Calls that follow one another more closely than this find the thread awake.
constexpr Duration kLongestSpin = 2ms;
constexpr timespec kLongestSleep{2, 0};

/// A share that ends within this was not held up.
constexpr Duration kBriefWait = 50us;

/// Processors beyond these share them.
constinit std::array<Helper, 1024> helpers;

Duration processor_time(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

/// Where others want the processor, a thread that spins uses up its turn, and loses the processor in the middle of a
/// share. So it gives way between shares, and once somebody has taken it up on that, does not spin for a while.
class Helper::Manners {
 public:
  template <class Test>
  void spin(const Test& is_done) {
    Clock::time_point now = Clock::now();
    for (const Clock::time_point end = now + kLongestSpin; now < end && now >= crowded_until_;) {
      if (now < next_yield_ && spin_until(next_yield_, is_done)) return;
      const Clock::time_point before = Clock::now();
      sched_yield();
      now = Clock::now();
      next_yield_ = now + 20us;
      if (now - before > 500us) crowded_until_ = now + 8 * std::min<Duration>(now - before, 10ms);
    }
  }

 private:
  Clock::time_point next_yield_;
  Clock::time_point crowded_until_;
};

Helper& Helper::of(std::size_t core) { return helpers[core % helpers.size()]; }

// The threads do not come along, and a child starts its own.
const int Helper::kWatchingForks = pthread_atfork(nullptr, nullptr, [] {
  for (Helper& helper : helpers) {
    if (helper.is_reserved_) helper.is_reserved_ = false;
    if (helper.state_ != State::absent) helper.state_ = State::absent;
  }
});

bool Helper::offer(const Share& share) {
  share_ = share;
  const State before = state_.exchange(State::offered);
  if (before == State::asleep) detail::wake_sleepers(state_);
  if (before != State::absent || start()) return true;
  state_ = State::absent;
  return false;
}

bool Helper::withdraw() {
  State offered = State::offered;
  return state_.load(std::memory_order_relaxed) == offered && state_.compare_exchange_strong(offered, State::idle);
}

Duration Helper::await() {
  const auto is_done = [&] { return !is_at_work(); };
  if (spin_for(kBriefWait, is_done)) return {};
  const clockid_t clock = processor_clock_;
  const Clock::time_point start = Clock::now();
  const Duration used = processor_time(clock);
  // A thread that is not running may be able to have this processor.
  for (Duration seen = used; !spin_for(kBriefWait, is_done);) {
    if (std::exchange(seen, processor_time(clock)) != seen && Clock::now() - start < kLongestSpin) continue;
    if (State busy = State::busy; !state_.compare_exchange_strong(busy, State::awaited)) break;
    while (!is_done()) detail::sleep_on(state_, State::awaited);
  }
  return std::max(Clock::now() - start - (processor_time(clock) - used), Duration{});
}

bool Helper::start() {
  // The program's signals are for its own threads. Those that a thread causes must still reach it.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&blocked, own);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  pthread_t thread{};
  const auto main = [](void* self) -> void* {
    static_cast<Helper*>(self)->serve();
    return nullptr;
  };
  const bool has_started = pthread_create(&thread, nullptr, main, this) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (has_started) pthread_detach(thread);
  return has_started;
}

void Helper::serve() {
  pthread_setname_np(pthread_self(), "upsweep");
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  processor_clock_ = clock;
  std::uint64_t confinement = 0;
  for (Manners manners; take_offer(manners);) {
    if (std::exchange(confinement, share_.fingerprint) != share_.fingerprint) share_.cores->confine_this_thread();
    share_.run(share_.work, share_.rank);
    if (state_.exchange(State::idle) == State::awaited) detail::wake_sleepers(state_);
  }
}

bool Helper::take_offer(Manners& manners) {
  const auto moves = [&](State from, State to) {
    return state_.load(std::memory_order_relaxed) == from && state_.compare_exchange_strong(from, to);
  };
  bool has_taken = false;
  const auto takes = [&] { return has_taken = has_taken || moves(State::offered, State::busy); };
  for (;;) {
    manners.spin(takes);
    if (takes()) return true;
    if (!moves(State::idle, State::asleep)) continue;
    while (state_ == State::asleep) {
      if (!detail::sleep_on(state_, State::asleep, &kLongestSleep) && moves(State::asleep, State::absent)) return false;
    }
    if (takes()) return true;
  }
}

}  // namespace upsweep::cpu
