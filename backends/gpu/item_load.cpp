#include "gpu/item_load.hpp"

#include <fmt/core.h>

#include "gpu/words.hpp"

namespace upsweep::gpu {

std::optional<ItemLoad> ItemLoad::of(const ir::Program& program, const ir::Function& function, ir::Id id) {
  const ir::Node& load = function.nodes[id];
  if (load.op != ir::Op::load) return std::nullopt;
  const ir::Slot& slot = program.slots[load.number];
  const std::size_t bytes = piece_bytes(slot);
  if (slot.role != ir::Role::gather || bytes == 0) return std::nullopt;

  // A member may have a constant for its fallback.
  const auto passes = [&](const ir::Node& node) { return node.op == ir::Op::constant; };
  const auto shares = [&](const ir::Node& node) {
    return node.op == ir::Op::load && node.number == load.number && node.offset / bytes == load.offset / bytes &&
           node.operands[ir::kIndexOperand] == load.operands[ir::kIndexOperand];
  };
  const auto farthest = [&](int step) {
    ir::Id found = id;
    for (ir::Id at = id; at < function.nodes.size() && (shares(function.nodes[at]) || passes(function.nodes[at]));
         at += static_cast<ir::Id>(step)) {
      if (shares(function.nodes[at])) found = at;
    }
    return found;
  };
  if (farthest(-1) == farthest(1)) return std::nullopt;
  return ItemLoad(farthest(-1), load.offset / bytes * bytes, bytes);
}

std::string ItemLoad::fetch(std::string_view in_range, std::string_view address) const {
  return fmt::format("  u32 words{0}[{1}] = {{0}};\n  if ({2}) read_run(words{0}, {3} + {4}, {5});\n", first_,
                     bytes_ / 4, in_range, address, offset_, bytes_);
}

std::string ItemLoad::member(const ir::Node& load) const {
  return get_number(fmt::format("words{}", first_), load.offset - offset_, load.type);
}

}  // namespace upsweep::gpu
