// A sort moves its items to and fro between two places. To save memory, one of those is its own output.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::ir {

/// Bytes within each item of an output stream, aligned for the field that they hold.
struct Home {
  std::size_t slot;
  std::size_t offset;

  friend bool operator==(const Home&, const Home&) = default;
};

/// Where each field may be kept until `store` runs at that position, if anywhere. An output may be an input's memory:
/// see backend::Launch::is_in_place.
std::vector<std::optional<Home>> homes_of(const Program& program);

}  // namespace upsweep::ir
