#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "task.hpp"

namespace bench {

// What these generate is the same in every run.

/// Fills the array with a grouping's `float` or `double` items.
void generate_values(const Task& task, std::span<std::byte> array);

void generate_indices(const Grouping& grouping, std::span<std::int32_t> indices);

}  // namespace bench
