// Checks of sorts, selections and searches, which take a few passes on all cores and never sort the input.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "task.hpp"

namespace bench {

/// The count that a partition, a unique or an intersection should return.
std::size_t count_kept(const Task& task, std::span<const std::byte> input);

/// The first fault in words, or "" for none.
std::string check_ordering(const Task& task, std::span<const std::byte> input, std::span<const std::byte> result,
                           Leeway leeway);

}  // namespace bench
