#pragma once

#include <atomic>
#include <cstdint>

namespace upsweep::test {

/// Picks one in a series of operations to fail.
class Countdown {
 public:
  /// The operation after `successes` others fails, and no other.
  void arm(std::int64_t successes) { left_ = successes; }
  /// Returns whether that operation was reached.
  bool disarm() { return left_.exchange(kNever) < 0; }
  /// Each operation asks once. A stronger order would hide races between the callers from TSan.
  bool fails() { return left_.fetch_sub(1, std::memory_order_relaxed) == 0; }

 private:
  static constexpr std::int64_t kNever = INT64_MAX;
  std::atomic<std::int64_t> left_ = kNever;
};

}  // namespace upsweep::test
