// The traced language's arithmetic on single host numbers, each held in the low bytes of a word.
#pragma once

#include <array>
#include <cstdint>

#include "ir/types.hpp"

namespace upsweep::ir {

std::uint64_t evaluate(Op op, Type source, Type result, const std::array<std::uint64_t, 3>& operands);

inline std::uint64_t convert(std::uint64_t bits, Type from, Type to) {
  return from == to ? bits : evaluate(cast_to(to), from, to, {bits});
}

}  // namespace upsweep::ir
