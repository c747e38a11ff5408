#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "task.hpp"

namespace bench {

struct Case {
  std::string name;
  Task task;
  std::string plain = {};  ///< The earlier case of which this is a variant, if any.
};

/// Every case whose input fits in `bytes`, which is a multiple of 16.
std::vector<Case> all_cases(std::size_t bytes);

}  // namespace bench
