#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace upsweep::cpu {

/// Calls `visit(first, count)` for pieces of at most `most`.
template <class Visit>
void for_each_tile(std::uint64_t first, std::uint64_t end, std::size_t most, const Visit& visit) {
  for (; first < end; first += most) visit(first, static_cast<std::size_t>(std::min<std::uint64_t>(most, end - first)));
}

}  // namespace upsweep::cpu
