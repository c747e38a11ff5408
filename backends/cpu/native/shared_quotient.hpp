#pragma once

#include <cstddef>
#include <optional>

#include "cpu/interpreter/routine.hpp"

namespace upsweep::cpu {

inline constexpr unsigned kQuotientHeight = 5;  ///< Of the blocks whose items share a quotient.

/// Steps that divide the index by a uniform value, and those after them that depend on the quotient alone, as in
/// `per_row`. The quotient never falls as the index rises, so it is the same throughout a block if it is at both ends.
struct SharedQuotient {
  std::size_t quotient;  ///< Both are positions in Routine::varying.
  std::size_t end;
};

/// The one whose steps start at that position, if there is one.
std::optional<SharedQuotient> shared_quotient_at(const Routine& routine, std::size_t at);

}  // namespace upsweep::cpu
