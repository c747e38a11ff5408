#pragma once

#include <atomic>
#include <cstdint>

namespace upsweep::detail {

/// The last batch of a queue's work that took hold of something, so that a batch need not search what it holds.
class BatchMark {
 public:
  [[nodiscard]] bool is(std::uint64_t batch) const { return batch_.load(std::memory_order_relaxed) == batch; }
  void set(std::uint64_t batch) { batch_.store(batch, std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> batch_ = 0;
};

}  // namespace upsweep::detail
