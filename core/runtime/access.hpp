// The rules for buffers that one call uses more than once.
#pragma once

#include <span>
#include <upsweep/detail/recorder.hpp>

#include "ir/program.hpp"

namespace upsweep::detail {

/// The buffer in a slot, and how the trace used it. Slots are numbered in the order of their first use.
struct Access {
  View view;
  bool at_own_index = false;  ///< A gather or scatter that touches only the item's own place, which exists.
  bool is_masked = false;
  bool is_ordered = false;  ///< Made by a function that runs once an item, where reads and stores keep their order.
};

/// Throws `invalid_argument` if a buffer that the call writes overlaps another in a way that could race.
void check_overlaps(ir::Kind kind, std::span<const ir::Slot> slots, std::span<const Access> accesses);

/// Turns gathers and scatters at the item's own index into streams, wherever that keeps their order.
void promote_to_streams(std::span<ir::Slot> slots, std::span<const Access> accesses);

}  // namespace upsweep::detail
