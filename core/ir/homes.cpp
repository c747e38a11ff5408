#include "ir/homes.hpp"

#include <algorithm>

#include "ir/packing.hpp"

namespace upsweep::ir {

std::vector<std::optional<Home>> homes_of(const Program& program) {
  std::vector<std::optional<Home>> homes(program.fields.size());
  // What `store` reads at its own position may be an output's earlier content.
  const auto reads = [&](const Node& node) {
    return node.op == Op::load && program.slots[node.number].role != Role::scalar;
  };
  if (!stores_each_item(program.kind) || std::ranges::any_of(program.store.nodes, reads)) return homes;

  struct Room {
    Home home;
    std::size_t bytes;
  };
  std::vector<Room> rooms;
  for (const Node& node : program.store.nodes) {
    if (node.op == Op::store && program.slots[node.number].role == Role::write &&
        program.slots[node.number].is_readable)
      rooms.push_back({{node.number, node.offset}, size_of(node.type)});
  }
  // Taking the widest fields first keeps what is left of each room aligned.
  for (const std::size_t f : widest_first(program.fields)) {
    const std::size_t bytes = size_of(program.fields[f]);
    const auto room = std::ranges::find_if(rooms, [&](const Room& one) { return one.bytes >= bytes; });
    if (room == rooms.end()) continue;
    homes[f] = room->home;
    room->home.offset += bytes;
    room->bytes -= bytes;
  }
  return homes;
}

}  // namespace upsweep::ir
