#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>

#include "cpu/threads/cores.hpp"
#include "cpu/threads/spin.hpp"

namespace upsweep::cpu {

/// One share of a call's work.
struct Share {
  void (*run)(const void* work, unsigned rank) noexcept;
  const void* work;
  unsigned rank;
  const Cores* cores;
  std::uint64_t fingerprint;  ///< That of `cores`, in the same cache line.
};

/// A thread that is offered shares. It starts at its first offer, and ends once it has long had none. An offer binds
/// nobody: until the thread takes it up, the caller can withdraw it.
class Helper {
 public:
  /// The one for callers that may use this processor. It is not pinned there.
  static Helper& of(std::size_t core);

  /// Only the caller that has reserved it may use the functions below.
  bool reserve() { return !is_reserved_.load(std::memory_order_relaxed) && !is_reserved_.exchange(true); }
  void release() { is_reserved_.store(false, std::memory_order_release); }

  [[nodiscard]] bool is_awake() const { return state_.load(std::memory_order_relaxed) == State::idle; }

  /// Returns false if the system has no room for the thread.
  bool offer(const Share& share);
  /// Returns false if it is too late.
  bool withdraw();
  /// Waits for a share that was taken up. Returns for how much of that time the thread had no processor.
  Duration await();

  /// For the caller's own use.
  Helper* next = nullptr;

 private:
  enum class State : std::uint32_t { absent, asleep, idle, offered, busy, awaited };

  class Manners;

  bool start();
  void serve();
  /// Returns false if the thread is to end.
  bool take_offer(Manners& manners);
  [[nodiscard]] bool is_at_work() const { return state_.load(std::memory_order_acquire) >= State::busy; }

  static const int kWatchingForks;

  std::atomic<bool> is_reserved_ = false;

  alignas(128) std::atomic<State> state_ = State::absent;  // what the thread spins on, apart from what callers write
  std::atomic<clockid_t> processor_clock_ = 0;
  Share share_{};
};

}  // namespace upsweep::cpu
