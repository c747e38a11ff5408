#pragma once

#include <span>

#include "cpu/atomics/added_slots.hpp"

namespace upsweep::cpu {

/// While it lasts, no other launch adds to the memory that this one adds to. So a thread that has that memory to itself
/// within the launch needs no locked instruction, and sums stay exact when several queues add to one buffer.
class Claim {
 public:
  /// Waits for its turn.
  Claim(std::span<const AddedSlot> slots, const backend::Launch& launch);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

 private:
  [[nodiscard]] bool is_contested() const;

  std::span<const AddedSlot> slots_;
  const backend::Launch& launch_;
  Claim* next_ = nullptr;
};

}  // namespace upsweep::cpu
