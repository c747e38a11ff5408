#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "cpu/interpreter/indexed.hpp"
#include "cpu/vector/steps.hpp"

namespace upsweep::cpu {

/// A slot on which a program uses `atomic_add`, or another atomic.
struct AddedSlot {
  std::size_t slot;
  std::size_t item_bytes;
  /// Sums two arrays of its items. Null unless it is one of ir::sum_targets.
  ArithmeticStep merge;
  /// Whether it may well be a small part of the work: each addition is within a `when`, or outside the loops.
  bool is_rare = true;

  [[nodiscard]] std::span<std::byte> memory(const backend::Launch& launch) const {
    return {address_of(launch.buffers[slot]), launch.buffers[slot].count * item_bytes};
  }
};

std::vector<AddedSlot> added_slots(const ir::Program& program);

}  // namespace upsweep::cpu
