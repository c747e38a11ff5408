#pragma once

#include <cstddef>
#include <optional>

#include "cpu/routine.hpp"

namespace upsweep::cpu {

inline constexpr unsigned kStairHeight = 5;  ///< Of the blocks in which stairs are taken.

/// Steps that divide the index by a uniform value, and those after them that depend on the quotient alone, as in
/// `per_row`. The quotient never falls as the index rises, so it is the same throughout a block if it is at both ends.
struct Stairs {
  std::size_t quotient;  ///< Both are positions in Routine::varying.
  std::size_t end;
};

/// The stairs that start at that position, if any do.
std::optional<Stairs> stairs_at(const Routine& routine, std::size_t at);

}  // namespace upsweep::cpu
