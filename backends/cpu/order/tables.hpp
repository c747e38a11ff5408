#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "cpu/order/port.hpp"

namespace upsweep::cpu {

/// Room for some items, as a column for each field.
struct Table {
  std::uint64_t items = 0;
  bool uses_homes = false;  ///< Whether fields lie in the launch's outputs where they can.
  const Column* columns = nullptr;
};

/// Gives the tables their columns, from one block of the launch's temporaries.
void allocate(std::initializer_list<Table*> tables, const Kernel& kernel, const backend::Launch& launch, Arena& arena);

}  // namespace upsweep::cpu
