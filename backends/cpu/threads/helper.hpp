#pragma once

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "cpu/threads/cores.hpp"
#include "cpu/threads/spin.hpp"

namespace upsweep::cpu {

/// One share of a call's work.
struct Share {
  void (*run)(const void* work, unsigned rank) noexcept;
  const void* work;
  unsigned rank;
};

/// A thread that is offered shares. It starts at its first offer, and ends once it has long had none. An offer binds
/// nobody: until the thread takes it up, the caller can withdraw it.
class Helper {
 public:
  /// Reserves the one for callers of this priority that may use this processor, or gives null. It is not pinned there.
  /// A thread has the priority of the caller that started it, and would hold up one whose priority is higher.
  static Helper* reserve(std::size_t core, int priority);

  /// Only the caller that has reserved it may use the functions below. Its thread does not end meanwhile.
  void release() { is_reserved_.store(false, std::memory_order_release); }

  [[nodiscard]] bool is_awake() const { return state_.load(std::memory_order_relaxed) == State::idle; }

  void prefetch() const { __builtin_prefetch(&state_); }

  /// Returns false if the system has no room for the thread.
  bool offer(const Share& share, const Cores& cores);
  /// Returns false if it is too late.
  bool withdraw() { return moves(State::offered, State::idle); }
  /// Waits for a share that was taken up. Returns for how much of that time the thread had no processor.
  Duration await();

  Helper* next = nullptr;           ///< For the caller's own use.
  std::optional<std::size_t> home;  ///< The processor on which to wake it, if that matters.

 private:
  enum class State : std::uint32_t { absent, asleep, idle, offered, busy, awaited };

  class Manners;

  bool try_reserve() { return !is_reserved_.load(std::memory_order_relaxed) && !is_reserved_.exchange(true); }
  bool start(const Cores& cores);
  void wake(const Cores& cores);
  /// Returns false if the thread is to end.
  bool sleep();
  void serve();
  bool moves(State from, State to) {
    return state_.load(std::memory_order_relaxed) == from && state_.compare_exchange_strong(from, to);
  }
  [[nodiscard]] bool is_at_work() const { return state_.load(std::memory_order_acquire) >= State::busy; }

  static const int kWatchingForks;

  std::atomic<bool> is_reserved_ = false;
  std::atomic<int> priority_ = 0;
  pthread_t thread_{};
  std::uint64_t confinement_ = 0;  // the fingerprint of its Cores

  alignas(128) std::atomic<State> state_ = State::absent;  // what the thread spins on, apart from what callers write
  Share share_{};
};

}  // namespace upsweep::cpu
