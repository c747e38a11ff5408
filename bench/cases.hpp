#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "task.hpp"

namespace bench {

struct Case {
  std::string name;
  Task task;
  /// The earlier case of which this is a variant, if any.
  std::string plain = {};  // NOLINT(readability-redundant-member-init): lets an initializer leave it out
};

/// Every case whose input fits in `bytes`, which is a multiple of 16.
std::vector<Case> all_cases(std::size_t bytes);

}  // namespace bench
