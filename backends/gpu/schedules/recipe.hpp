// What a schedule's source is made of.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "gpu/schedules/plan.hpp"

namespace upsweep::gpu {

/// What one block of a kernel takes.
struct Block {
  std::size_t threads = 1;
  std::size_t shared_bytes = 0;  ///< At most.

  [[nodiscard]] bool fits(const Plan& plan, const Limits& limits) const {
    return plan.warps <= plan.lanes && threads <= limits.threads_per_block &&
           shared_bytes <= limits.shared_bytes_per_block;
  }
};

/// A schedule's own part of the source. Plan gives the constants that all have.
struct Recipe {
  using Constant = std::pair<std::string_view, std::size_t>;

  void define(std::initializer_list<Constant> more) { constants.insert(constants.end(), more); }
  void include(std::initializer_list<std::string_view> more) { files.insert(files.end(), more); }

  std::vector<const char*> entries;  ///< The kernels. The one that stores the results comes first.
  std::vector<Constant> constants = {};
  std::vector<std::string_view> files = {};  ///< In kernels/. They follow the generated functions.
};

}  // namespace upsweep::gpu
