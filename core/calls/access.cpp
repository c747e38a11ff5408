#include "calls/access.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <upsweep/error.hpp>
#include <utility>

#include "memory/storage.hpp"

namespace upsweep::detail {
namespace {

using ir::Role;

struct Use {
  const ir::Slot& slot;
  const Access& access;

  [[nodiscard]] std::size_t bytes() const { return access.view.count * slot.item_bytes; }
  [[nodiscard]] std::size_t begin() const { return access.view.storage->origin() + access.view.offset; }
  [[nodiscard]] std::size_t end() const { return begin() + bytes(); }
  [[nodiscard]] std::string text(std::size_t origin) const {
    return fmt::format("{}bytes {} to {}", access.footprint != nullptr ? "strided, within " : "", begin() - origin,
                       end() - origin);
  }
  [[nodiscard]] bool is_positional() const {
    return (ir::is_stream(slot.role) && !access.reads_neighbours) || access.at_own_index;
  }
  [[nodiscard]] Places places() const { return {begin(), slot.item_bytes, access.view.count, access.footprint}; }
};

bool overlap(const Use& a, const Use& b) {
  if (a.access.view.count == 0 || b.access.view.count == 0) return false;
  if (a.access.view.storage->space() != b.access.view.storage->space()) return false;
  if (a.begin() >= b.end() || b.begin() >= a.end()) return false;
  return (a.access.footprint == nullptr && b.access.footprint == nullptr) || may_meet(a.places(), b.places());
}

/// Whether each item has the same place in both.
bool coincide(const Use& a, const Use& b) {
  if (a.access.footprint != nullptr || b.access.footprint != nullptr) return are_in_step(a.places(), b.places());
  return a.is_positional() && b.is_positional() && a.slot.item_bytes == b.slot.item_bytes &&
         a.slot.reversed == b.slot.reversed && (a.slot.reversed ? a.end() == b.end() : a.begin() == b.begin());
}

/// Whether both are by index, from functions that run once an item.
bool are_by_hand(const Use& written, const Use& other) {
  return !ir::is_stream(written.slot.role) && written.access.footprint == nullptr && !ir::is_stream(other.slot.role) &&
         other.access.is_ordered;
}

bool may_overlap(ir::Kind kind, const Use& written, const Use& other) {
  // OpenCL does not say what a kernel sees of one buffer through another.
  const Storage& storage = *written.access.view.storage;
  if (storage.space() != nullptr && storage.handle() != other.access.view.storage->handle()) return false;
  if (are_by_hand(written, other)) return true;
  return ir::stores_each_item(kind) && !ir::is_written(other.slot.role) && coincide(written, other);
}

bool writes_over_unless(const auto& is_allowed, std::span<const ir::Slot> slots, std::span<const Access> accesses,
                        std::span<const ir::Slot> other_slots, std::span<const Access> other_accesses) {
  for (std::size_t w = 0; w < slots.size(); ++w) {
    for (std::size_t o = 0; o < other_slots.size() && ir::is_written(slots[w].role); ++o) {
      const Use written{slots[w], accesses[w]};
      const Use other{other_slots[o], other_accesses[o]};
      if (overlap(written, other) && !is_allowed(written, other)) return true;
    }
  }
  return false;
}

}  // namespace

bool is_same_use(ir::Slot slot, const Access& a, const ir::Slot& other_slot, const Access& b) {
  slot.run = other_slot.run;
  return slot == other_slot && a.at_own_index == b.at_own_index && a.is_ordered == b.is_ordered && !a.is_output &&
         !b.is_output && (!a.at_own_index || a.is_conditional == b.is_conditional) && a.row_length == b.row_length &&
         are_equal(a.footprint, b.footprint);
}

SlotTable::SlotTable(std::pmr::memory_resource* memory) : slots_(memory), accesses_(memory) {
  slots_.reserve(16);
  accesses_.reserve(16);
}

// A read at the item's own index may become a stream, but only before the first store to that memory. So reads on the
// two sides of that store stay apart. Outputs never share, so that a repeated one is caught.
std::size_t SlotTable::slot_for(const ir::Slot& slot, Access&& access) {
  const std::size_t count = slots_.size();
  bool awaits_store = access.at_own_index && slot.role == Role::gather;
  std::size_t found = count;
  for (std::size_t known = 0; known < count; ++known) {
    if (is_same_view(accesses_[known].view, access.view)) {
      if (access.repeats == 0) access.repeats = static_cast<std::uint16_t>(count - known);
      if (is_same_use(slots_[known], accesses_[known], slot, access)) found = known;
    }
    if (awaits_store && slots_[known].role == Role::scatter &&
        overlap({slots_[known], accesses_[known]}, {slot, access})) {
      awaits_store = false;
      found = count;
    }
  }
  if (found < count) {
    accesses_[found].reads_neighbours |= access.reads_neighbours;
    accesses_[found].is_repeated |= slot.role == Role::scatter;
  } else {
    buffers_ += access.repeats == 0 ? 1 : 0;
    slots_.push_back(slot);
    accesses_.push_back(std::move(access));
  }
  return found;
}

void SlotTable::truncate(std::size_t count) {
  slots_.resize(count);
  accesses_.resize(count);
  buffers_ = static_cast<std::size_t>(std::ranges::count(accesses_, 0, &Access::repeats));
}

void check_rights(std::span<const ir::Slot> slots, std::span<const Access> accesses) {
  for (std::size_t s = 0; s < slots.size(); ++s) {
    if (!accesses[s].view.storage) continue;
    const Rights rights = accesses[s].view.storage->rights();
    const bool writes = ir::is_written(slots[s].role);
    if (writes && !rights.kernels_write) throw read_only_error();
    if (!writes && !rights.kernels_read) {
      throw Error(Errc::invalid_argument, "an input wraps memory that is CL_MEM_WRITE_ONLY; create it as readable");
    }
  }
}

void check_overlaps(ir::Kind kind, std::span<const ir::Slot> slots, std::span<const Access> accesses) {
  for (std::size_t w = 0; w < slots.size(); ++w) {
    if (!ir::is_written(slots[w].role)) continue;
    const Use written{slots[w], accesses[w]};
    for (std::size_t o = 0; o < slots.size(); ++o) {
      const Use other{slots[o], accesses[o]};
      if (o == w || !overlap(written, other) || may_overlap(kind, written, other)) continue;
      const std::size_t origin = std::min(written.access.view.storage->origin(), other.access.view.storage->origin());
      throw Error(
          Errc::invalid_argument,
          fmt::format(
              "an output ({} of its buffer) overlaps {} ({}); a map, scan or sort "
              "may write over an input only with the same start, item size, strides and direction, so write to a "
              "separate buffer",
              written.text(origin), ir::is_written(other.slot.role) ? "another output" : "an input",
              other.text(origin)));
    }
  }
}

bool writes_over(std::span<const ir::Slot> slots, std::span<const Access> accesses,
                 std::span<const ir::Slot> other_slots, std::span<const Access> other_accesses) {
  return writes_over_unless(are_by_hand, slots, accesses, other_slots, other_accesses);
}

bool can_follow(ir::Kind kind, std::span<const ir::Slot> slots, std::span<const Access> accesses,
                std::span<const ir::Slot> other_slots, std::span<const Access> other_accesses) {
  const auto is_allowed = [kind](const Use& written, const Use& other) { return may_overlap(kind, written, other); };
  return !writes_over_unless(is_allowed, slots, accesses, other_slots, other_accesses);
}

bool is_in_place(std::span<const ir::Slot> slots, std::span<const Access> accesses) {
  for (std::size_t r = 0; r < slots.size(); ++r) {
    if (!ir::is_written(slots[r].role) && writes_over(slots, accesses, slots.subspan(r, 1), accesses.subspan(r, 1)))
      return true;
  }
  return false;
}

void mark_lone_scatters(std::span<ir::Slot> slots, std::span<const Access> accesses) {
  for (std::size_t s = 0; s < slots.size(); ++s) {
    slots[s].is_alone = slots[s].role == Role::scatter;
    for (std::size_t o = 0; o < slots.size() && slots[s].is_alone; ++o)
      slots[s].is_alone = o == s || !overlap({slots[s], accesses[s]}, {slots[o], accesses[o]});
  }
}

// A kernel reads its streams before anything else that it does for an item, and writes them after everything else.
void promote_to_streams(std::span<ir::Slot> slots, std::span<const Access> accesses) {
  for (std::size_t s = 0; s < slots.size(); ++s) {
    if (!accesses[s].at_own_index || accesses[s].is_conditional || accesses[s].is_repeated) continue;
    const Use use{slots[s], accesses[s]};
    const bool writes = ir::is_written(slots[s].role);
    bool keeps_order = true;
    for (std::size_t o = 0; o < slots.size(); ++o) {
      const Use other{slots[o], accesses[o]};
      if (o == s || !overlap(use, other)) continue;
      if (writes) {
        keeps_order &= o < s && other.slot.role == Role::read;
      } else if (ir::is_written(other.slot.role)) {
        keeps_order &= o > s && coincide(use, other);
      }
    }
    if (keeps_order) slots[s].role = writes ? Role::write : Role::read;
  }
}

}  // namespace upsweep::detail
