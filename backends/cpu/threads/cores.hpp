#pragma once

#include <pthread.h>
#include <sched.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "cpu/threads/spin.hpp"

namespace upsweep::cpu {

/// The processors on which a call may run, how many threads it may have there, and at what priority.
class Cores {
 public:
  /// Becomes those of the calling thread as it is now: its affinity, within the program's OpenMP settings.
  void find();
  /// The same for brief work. It keeps what the system said a moment ago, as asking takes a tenth of such a call.
  void refresh();
  static Cores only(std::size_t core);

  [[nodiscard]] unsigned threads() const { return threads_; }
  [[nodiscard]] unsigned count() const { return count_; }
  /// It stands for a scheduling policy and a nice value, and is 0 for the usual ones.
  [[nodiscard]] int priority() const { return priority_; }
  /// The number of the first processor from `core` on. There must be one.
  [[nodiscard]] std::size_t first_from(std::size_t core) const;

  /// It differs between sets of processors.
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  /// Keeps the thread to these processors.
  void confine(pthread_t thread) const;

 private:
  void add_openmp_places();
  [[nodiscard]] unsigned most_threads() const;

  std::array<cpu_set_t, 8> set_{};  // Linux has at most 8192 processors
  Clock::time_point found_at_;
  std::uint64_t fingerprint_ = 0;
  int priority_ = 0;
  unsigned count_ = 1;
  unsigned threads_ = 1;
};

}  // namespace upsweep::cpu
