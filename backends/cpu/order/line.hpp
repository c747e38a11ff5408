// The ways to order one line that is too long for a batch, or for one thread.
#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/order/team.hpp"

namespace upsweep::cpu {

/// Each position may have the same memory in `in`, `shared` and `out`. Those of `own` are apart from all three.
struct LongLine {
  Place in;
  Place out;
  Place own;
  Place shared;
  std::uint64_t length;
  std::uint64_t kept;  ///< How many of the sorted items go to `out`.
  bool is_in_place;    ///< Otherwise `shared` is apart from `in`.
  bool shared_is_out;  ///< Whether an item that is in `shared` has thereby been stored.

  [[nodiscard]] LongLine part(std::uint64_t first, std::uint64_t end) const {
    return {in.from(first),     out.from(first), own.from(first),
            shared.from(first), end - first,     std::clamp(kept, first, end) - first,
            is_in_place,        shared_is_out};
  }
};

/// By a key.
void radix_sort(const Team& team, const LongLine& line);
/// By a comparison.
void merge_sort(const Team& team, const LongLine& line);

/// The size of batch that `select` needs.
std::size_t selection_capacity(const Kernel& kernel, std::uint64_t kept);
/// Writes the first `kept` of the sorted order, in one pass. There are at least as many.
void select(Member& member, const Place& in, std::uint64_t length, const Place& out, std::size_t kept);

}  // namespace upsweep::cpu
