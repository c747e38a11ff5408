// Rough guesses at how long work takes. They decide only how it is shared among threads.
#pragma once

#include <cstdint>
#include <optional>

#include "cpu/threads/cores.hpp"
#include "cpu/threads/spin.hpp"

namespace upsweep::cpu {

struct Context;
struct Kernel;

/// Nanoseconds for one item whose data is in the cache.
struct Cost {
  double interpreted = 0;
  double native = 0;
  double turn = 0;      ///< As native code, if each loop had one turn.
  bool is_even = true;  ///< False if there is a loop, which may take any time.
};

Cost cost_of(const Kernel& kernel);

/// How one call is to be shared out.
class Effort {
 public:
  /// Finds the caller's cores anew, if the work may be worth more than one.
  Effort(const Kernel& kernel, const Context& context);
  /// For work that takes as long as so many items.
  Effort(const Kernel& kernel, const Context& context, std::uint64_t items);

  [[nodiscard]] std::uint64_t items() const { return items_; }
  [[nodiscard]] const Cores& cores() const { return cores_; }
  /// The most that it may have.
  [[nodiscard]] unsigned threads() const { return threads_; }
  /// How many it is worth, if it can be cut into at most `pieces`.
  [[nodiscard]] unsigned workers(std::uint64_t pieces) const;
  /// Whether their shares are even and brief, so that the caches matter more than the balance. See Assignment.
  [[nodiscard]] bool is_dealt(unsigned workers) const;
  /// On one thread, unless there is no telling.
  [[nodiscard]] std::optional<Duration> time() const;

 private:
  Cores& cores_;
  std::uint64_t items_;
  double nanoseconds_;
  bool is_even_;
  unsigned threads_ = 1;
};

}  // namespace upsweep::cpu
