#include "cpu/threads/crew.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace upsweep::cpu {
namespace {

using namespace std::chrono_literals;

/// Each helper that the caller has to wake needs this much work to pay for it. A run of brief calls wakes them in turn.
constexpr Duration kWorkToWake = 20us;

/// A helper that loses its processor in the middle of a share does keep the caller waiting, for a turn of the system's
/// scheduler. This weighs those stalls against the time that helpers save. Once they have cost more, brief work goes
/// without them for long enough to make the loss small. Races among callers only blur the figures.
class Ledger {
 public:
  [[nodiscard]] bool bars_helpers(Duration time) const {
    return time < kLongWork && credit_.load(kLoose) == Duration{} && Clock::now() < barred_until_.load(kLoose);
  }

  void enter(Duration saved, Duration stalled) {
    const Duration before = credit_.load(kLoose);
    const Duration balance = std::min(before + saved - stalled, kMostCredit);
    if (balance != before) credit_.store(std::max(balance, Duration{}), kLoose);
    if (balance < Duration{}) barred_until_.store(Clock::now() + 32 * std::min(-balance, kMostCredit), kLoose);
  }

 private:
  static constexpr auto kLoose = std::memory_order_relaxed;
  static constexpr Duration kLongWork = 4ms;
  static constexpr Duration kMostCredit = 10ms;

  std::atomic<Duration> credit_{};
  std::atomic<Clock::time_point> barred_until_{};
};

constinit Ledger ledger;

/// A helper that has lost its processor still seems awake. It shows only by not turning up.
constinit std::atomic<bool> last_crew_was_short = false;

}  // namespace

Crew::Crew(const Cores& cores, unsigned threads, std::optional<Duration> time) : cores_(cores), time_(time) {
  if (threads <= 1 || (time && ledger.bars_helpers(*time))) return;
  std::int64_t wakings = time ? 1 + *time / kWorkToWake : threads;
  is_prompt_ = !last_crew_was_short.load(std::memory_order_relaxed);
  Helper** end = &first_;
  const std::size_t spare = cores.first_from(0);  // its helper would stand for the caller
  const auto here = static_cast<std::size_t>(sched_getcpu());
  std::size_t core = spare;
  for (unsigned others = cores.count() - 1; others != 0 && size_ < threads; --others) {
    core = cores.first_from(core + 1);
    Helper* const helper = Helper::reserve(core, cores.priority());
    if (helper == nullptr) continue;
    const bool is_awake = helper->is_awake();
    if (!is_awake && wakings-- <= 0) {
      helper->release();
      continue;
    }
    is_prompt_ &= is_awake;
    // With processors to spare, the system knows best which are free.
    helper->home = cores.threads() < cores.count() ? std::nullopt : std::optional(core == here ? spare : core);
    *end = helper;
    end = &helper->next;
    ++size_;
  }
  *end = nullptr;
}

Crew::~Crew() {
  while (first_ != nullptr) std::exchange(first_, first_->next)->release();
}

void Crew::prefetch() const {
  for (const Helper* helper = first_; helper != nullptr; helper = helper->next) helper->prefetch();
}

void Crew::run(decltype(Share::run) run_share, const void* work) {
  Share share{run_share, work, 1};
  Helper* unasked = first_;
  for (; unasked != nullptr && unasked->offer(share, cores_); unasked = unasked->next) ++share.rank;
  const unsigned offered = share.rank;

  run_share(work, 0);
  prefetch();
  unsigned helped = 0;
  Helper* helper = first_;
  for (unsigned rank = 1; rank < size_; ++rank, helper = helper->next) {
    if (rank >= offered || helper->withdraw()) {
      run_share(work, rank);
    } else {
      ++helped;
    }
  }
  if (const bool is_short = helped + 1 < size_; size_ > 1 && is_short != last_crew_was_short)
    last_crew_was_short = is_short;
  if (helped == 0) return;
  Duration stalled{};
  for (helper = first_; helper != unasked; helper = helper->next) stalled += helper->await();
  if (time_) ledger.enter(*time_ * helped / (helped + 1), stalled);
}

}  // namespace upsweep::cpu
