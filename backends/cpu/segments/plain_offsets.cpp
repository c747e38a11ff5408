#include "cpu/segments/plain_offsets.hpp"

#include <algorithm>

#include "cpu/interpreter/indexed.hpp"

namespace upsweep::cpu {

std::optional<PlainOffsets> PlainOffsets::of(const ir::Program& program) {
  using ir::Op;
  if (!ir::combines(program.kind) || program.offset.results.size() != 2) return std::nullopt;
  const std::vector<ir::Node>& nodes = program.offset.nodes;
  ir::Node place = nodes[program.offset.results[0]];
  if (place.op == Op::min) place = nodes[place.operands[0]];  // with the input's size
  if (place.op == Op::to_integer) place = nodes[place.operands[0]];
  if (place.op != Op::load || ir::is_float(place.type) || ir::size_of(place.type) < 4) return std::nullopt;
  const ir::Slot& slot = program.slots[place.number];
  const ir::Id index = place.operands[ir::kIndexOperand];
  if (slot.has_members || index == ir::kNone || nodes[index].op != Op::index) return std::nullopt;
  return PlainOffsets{place.number, place.type, ir::is_exclusive(program.kind) ? 1U : 0U, cut_step(slot.item_bytes)};
}

std::optional<std::uint64_t> PlainOffsets::cut(const backend::Launch& launch, std::uint64_t first, std::uint64_t place,
                                               std::uint64_t limit, std::uint64_t origin, Ragged& most) const {
  if (first + most.count >= launch.buffers[slot].count) return std::nullopt;
  const std::byte* const offsets = address_of(launch.buffers[slot]) + first * ir::size_of(type);
  const auto at = [&](std::size_t s) {
    return ir::size_of(type) == 4 ? reinterpret_cast<const std::uint32_t*>(offsets)[s]
                                  : reinterpret_cast<const std::uint64_t*>(offsets)[s];
  };
  limit = std::min(limit, ir::highest(type));  // a negative offset looks larger
  if (at(0) != place || place > limit) return std::nullopt;
  if (at(most.count) > limit) {
    const std::byte* const unseen = offsets + most.count * ir::size_of(type);
    std::size_t too_many = at(1) > limit ? 1 : most.count;
    for (most.count = 0; most.count + 1 < too_many;) {
      const std::size_t middle = (most.count + too_many) / 2;
      (at(middle) > limit ? too_many : most.count) = middle;
    }
    // The next search would wait for memory at each step.
    for (std::size_t ahead = 0; ahead < most.count * ir::size_of(type); ahead += 64)
      __builtin_prefetch(unseen + 512 + ahead, 0, 2);
  }
  return step(offsets, origin, unloaded, most) ? std::optional(at(most.count)) : std::nullopt;
}

}  // namespace upsweep::cpu
