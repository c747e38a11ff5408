// The 64-bit sum of narrower integers, read where they lie. It is exact, so any order gives the tree's result.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/types.hpp"

namespace upsweep::cpu {

/// It prefetches `lead` bytes ahead, unless that is 0.
using WideSum = std::uint64_t (*)(const void* items, std::size_t count, std::size_t lead);

/// For `boolean`, it counts the bytes that are not 0. It is null for a float, or a 64-bit integer.
WideSum wide_sum(ir::Type items);

}  // namespace upsweep::cpu
