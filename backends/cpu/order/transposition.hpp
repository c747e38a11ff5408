// A function runs only on neighbouring indices, so columns are ordered in a copy where each lies end to end.
#pragma once

#include "cpu/order/team.hpp"

namespace upsweep::cpu {

void load_columns(const Team& team, const backend::Lines& lines, const Column* copy);
/// Stores the first `kept` items of each.
void store_columns(const Team& team, const backend::Lines& lines, std::uint64_t kept, const Column* copy);

}  // namespace upsweep::cpu
