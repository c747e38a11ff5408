#pragma once

#include <cstddef>
#include <span>
#include <typeindex>
#include <utility>

#include "task.hpp"

namespace bench {

/// Tasks with equal keys have the same input array.
using InputKey = std::pair<std::type_index, bool>;
InputKey input_key(const Task& task);

/// Fills the array with random items, which are the same in every run.
void generate_input(const Task& task, std::span<std::byte> array);

}  // namespace bench
