// Reductions that are exact, so that any order gives the tree's result.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/types.hpp"

namespace upsweep::cpu {

/// Combines items, and gives the bits. An integer is as if it were first widened to 64 bits. Only a sum of narrower
/// ones may have none. It may prefetch `lead` bytes ahead, unless that is 0.
using FoldStep = std::uint64_t (*)(const void* items, std::size_t count, std::size_t lead);

/// Null unless it is `min`, `max`, or for integers a sum or a bit operator. A sum of `boolean` counts the
/// bytes that are not 0.
FoldStep fold_step(ir::Op op, ir::Type items);

}  // namespace upsweep::cpu
