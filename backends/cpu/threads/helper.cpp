#include "cpu/threads/helper.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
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

/// For each processor, one for each of a few priorities. Processors beyond these share them.
constinit std::array<std::array<Helper, 4>, 1024> helpers;
/// So that a fork touches no more of them than it must.
constinit std::array<std::atomic<bool>, helpers.size()> is_used{};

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
  /// Says whether `is_done()` came true.
  template <class Test>
  bool spin(const Test& is_done) {
    Clock::time_point now = Clock::now();
    for (const Clock::time_point end = now + kLongestSpin; now < end && now >= crowded_until_;) {
      if (now < next_yield_ && spin_until(next_yield_, is_done)) return true;
      const Clock::time_point before = Clock::now();
      sched_yield();
      now = Clock::now();
      next_yield_ = now + 20us;
      if (now - before > 500us) crowded_until_ = now + 8 * std::min<Duration>(now - before, 10ms);
    }
    return false;
  }

 private:
  Clock::time_point next_yield_;
  Clock::time_point crowded_until_;
};

Helper* Helper::reserve(std::size_t core, int priority) {
  core %= helpers.size();
  if (!is_used[core]) is_used[core] = true;
  auto* found = std::ranges::find_if(helpers[core], [&](const Helper& one) { return one.priority_ == priority; });
  if (found == helpers[core].end())
    found = std::ranges::find_if(helpers[core], [](const Helper& one) { return one.state_ == State::absent; });
  if (found == helpers[core].end() || !found->try_reserve()) return nullptr;
  if (found->priority_ != priority && found->state_ == State::absent) found->priority_ = priority;
  if (found->priority_ == priority) return found;
  found->release();
  return nullptr;
}

// The threads do not come along, and a child starts its own.
const int Helper::kWatchingForks = pthread_atfork(nullptr, nullptr, [] {
  for (std::size_t core = 0; core < helpers.size(); ++core) {
    if (!is_used[core]) continue;
    for (Helper& helper : helpers[core]) {
      helper.is_reserved_ = false;
      helper.state_ = State::absent;
    }
  }
});

bool Helper::offer(const Share& share, const Cores& cores) {
  share_ = share;
  if (std::exchange(confinement_, cores.fingerprint()) != cores.fingerprint() && state_ != State::absent)
    cores.confine(thread_);
  const State before = state_.exchange(State::offered);
  if (before == State::asleep) wake(cores);
  return before != State::absent || start(cores);
}

// Where no processor is idle, the system would wake several helpers on one.
void Helper::wake(const Cores& cores) {
  if (home) Cores::only(*home).confine(thread_);
  detail::wake_sleepers(state_);
  if (home) cores.confine(thread_);
}

Duration Helper::await() {
  const auto is_done = [&] { return !is_at_work(); };
  if (spin_for(kBriefWait, is_done)) return {};
  clockid_t clock = 0;
  pthread_getcpuclockid(thread_, &clock);
  const Clock::time_point start = Clock::now();
  const Duration used = processor_time(clock);
  // A thread that is not running may be able to have this processor.
  for (Duration seen = used; !spin_for(kBriefWait, is_done);) {
    if (std::exchange(seen, processor_time(clock)) != seen && Clock::now() - start < kLongestSpin) continue;
    moves(State::busy, State::awaited);  // a failure orders nothing, so `is_done` must still see the end
    while (!is_done()) detail::sleep_on(state_, State::awaited);
  }
  return std::max(Clock::now() - start - (processor_time(clock) - used), Duration{});
}

bool Helper::start(const Cores& cores) {
  // The program's signals are for its own threads. Those that a thread causes must still reach it.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&blocked, own);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const auto main = [](void* self) -> void* {
    static_cast<Helper*>(self)->serve();
    return nullptr;
  };
  const bool has_started = pthread_create(&thread_, nullptr, main, this) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!has_started) {
    state_ = State::absent;
    return false;
  }
  cores.confine(thread_);
  pthread_setname_np(thread_, "upsweep");
  pthread_detach(thread_);
  return true;
}

void Helper::serve() {
  const auto takes_offer = [&] { return moves(State::offered, State::busy); };
  Manners manners;
  do {
    // What woke it comes first, but later offers wait until it has given way.
    for (bool has_share = takes_offer(); has_share || manners.spin(takes_offer) || takes_offer(); has_share = false) {
      share_.run(share_.work, share_.rank);
      if (state_.exchange(State::idle) == State::awaited) detail::wake_sleepers(state_);
    }
  } while (sleep());
}

bool Helper::sleep() {
  moves(State::idle, State::asleep);
  while (state_ == State::asleep) {
    if (detail::sleep_on(state_, State::asleep, &kLongestSleep) || !try_reserve()) continue;
    const bool ends = moves(State::asleep, State::absent);
    release();
    if (ends) return false;
  }
  return true;
}

}  // namespace upsweep::cpu
