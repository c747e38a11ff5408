// The rules for buffers that one call uses more than once.
#pragma once

#include <memory_resource>
#include <span>
#include <upsweep/detail/recorder.hpp>
#include <vector>

#include "calls/footprint.hpp"
#include "ir/program.hpp"

namespace upsweep::detail {

/// The buffer in a slot, and how the trace used it. Slots are numbered in the order of their first use.
struct Access {
  View view;
  bool at_own_index = false;    ///< A gather or scatter that touches only the item's own place, which exists.
  bool is_conditional = false;  ///< Made inside a region, or atomic, so that it cannot be a stream.
  bool is_ordered = false;      ///< Made by a function that runs once an item, where reads and stores keep their order.
  bool is_output = false;
  bool reads_neighbours = false;
  bool is_repeated = false;              ///< It stands for several stores, so that it cannot be a stream.
  std::uint16_t repeats = 0;             ///< How many slots back the first with this view is.
  const Footprint* footprint = nullptr;  ///< Where only these items of the view are touched.
  std::size_t row_length = 0;            ///< Unless it is 0, the index is the item's own divided by this.
};

inline bool is_same_view(const View& a, const View& b) {
  return a.storage == b.storage && a.offset == b.offset && a.count == b.count;
}

/// Whether two uses of one view can share a slot.
bool is_same_use(ir::Slot slot, const Access& a, const ir::Slot& other_slot, const Access& b);

/// Numbers the buffers of one call. Uses of a buffer share a slot where they can.
class SlotTable {
 public:
  explicit SlotTable(std::pmr::memory_resource* memory);

  std::size_t slot_for(const ir::Slot& slot, Access&& access);
  /// Forgets the later slots.
  void truncate(std::size_t count);

  /// The number of different views.
  [[nodiscard]] std::size_t buffers() const { return buffers_; }
  [[nodiscard]] std::span<ir::Slot> slots() { return slots_; }
  [[nodiscard]] std::span<const ir::Slot> slots() const { return slots_; }
  [[nodiscard]] std::span<const Access> accesses() const { return accesses_; }

 private:
  std::pmr::vector<ir::Slot> slots_;
  std::pmr::vector<Access> accesses_;
  std::size_t buffers_ = 0;
};

/// Throws `invalid_argument` if the call uses wrapped memory in a way that its owner forbade.
void check_rights(std::span<const ir::Slot> slots, std::span<const Access> accesses);

/// Throws `invalid_argument` if a buffer that the call writes overlaps another in a way that could race.
void check_overlaps(ir::Kind kind, std::span<const ir::Slot> slots, std::span<const Access> accesses);

/// Whether one call writes over what another uses, in a way that could race.
bool writes_over(std::span<const ir::Slot> slots, std::span<const Access> accesses,
                 std::span<const ir::Slot> other_slots, std::span<const Access> other_accesses);

/// Whether one kernel could do what the other call does for an item, and then what the first does, without a race.
bool can_follow(ir::Kind kind, std::span<const ir::Slot> slots, std::span<const Access> accesses,
                std::span<const ir::Slot> other_slots, std::span<const Access> other_accesses);

/// The same as `writes_over`, for what a call itself reads.
bool is_in_place(std::span<const ir::Slot> slots, std::span<const Access> accesses);

/// Turns gathers and scatters at the item's own index into streams, wherever that keeps their order.
void promote_to_streams(std::span<ir::Slot> slots, std::span<const Access> accesses);

/// Sets ir::Slot::is_alone.
void mark_lone_scatters(std::span<ir::Slot> slots, std::span<const Access> accesses);

}  // namespace upsweep::detail
