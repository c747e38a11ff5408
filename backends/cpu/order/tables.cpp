#include "cpu/order/tables.hpp"

namespace upsweep::cpu {
namespace {

Column column_at(const ir::Home& home, const Kernel& kernel, const backend::Launch& launch) {
  const ir::Slot& slot = kernel.program.slots[home.slot];
  std::byte* const origin = address_of(launch.buffers[home.slot]) + home.offset;
  return slot.reversed ? Column{origin - slot.item_bytes, -std::ptrdiff_t{slot.item_bytes}}
                       : Column{origin, slot.item_bytes};
}

}  // namespace

void allocate(std::initializer_list<Table*> tables, const Kernel& kernel, const backend::Launch& launch, Arena& arena) {
  const std::size_t fields = kernel.fields.size();
  const auto home_of = [&](const Table& table, std::size_t f) {
    return table.uses_homes ? kernel.ordering.homes[f] : std::nullopt;
  };
  const auto bytes_of = [&](const Table& table, std::size_t f) {
    return home_of(table, f) ? 0 : (table.items * kernel.fields[f].item_bytes + 63) / 64 * 64;
  };
  std::size_t bytes = 0;
  for (const Table* table : tables) {
    for (std::size_t f = 0; f < fields; ++f) bytes += bytes_of(*table, f);
  }
  if (bytes == 0) return;

  auto* next = static_cast<std::byte*>(launch.temporaries->take(bytes));
  for (Table* table : tables) {
    auto* const columns = arena.take<Column>(fields);
    for (std::size_t f = 0; f < fields; next += bytes_of(*table, f++)) {
      const auto home = home_of(*table, f);
      columns[f] = home ? column_at(*home, kernel, launch)
                        : Column{next, static_cast<std::ptrdiff_t>(kernel.fields[f].item_bytes)};
    }
    table->columns = columns;
  }
}

}  // namespace upsweep::cpu
