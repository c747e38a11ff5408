#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "task.hpp"

namespace bench {

struct Scenario;

struct Case {
  std::string base;  ///< Its name at any size.
  Task task;
  /// The base of the earlier case of which this is a variant, if any.
  std::string plain = {};
  std::size_t size = 0;  ///< The number of items that was asked for, if one was.
  /// If there is one, it takes the place of the task, which then gives only its size and the copy.
  const Scenario* scenario = nullptr;

  /// Such as "reduce/f32", or "reduce/f32@2^20" with a size.
  [[nodiscard]] std::string name() const;
};

/// Every case whose arrays each fit in `bytes`, or for an ordering in `ordering_bytes`. Most fill them. Both are
/// multiples of 16.
std::vector<Case> all_cases(std::size_t bytes, std::size_t ordering_bytes);

/// Every case that has no size of its own, at each of these numbers of items that holds one of its rows, and
/// an index for each of its bins.
std::vector<Case> cases_of_sizes(std::span<const std::size_t> sizes);

}  // namespace bench
