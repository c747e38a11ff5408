// Finds where to cut each rank's sorted items, so that every rank gets as many as it has. Items go by their key, then
// their rank, then their position, so equal keys are no harder than others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "compose/ordering.hpp"
#include "compose/stash.hpp"
#include "ranks/mirror.hpp"
#include "ranks/party.hpp"

namespace upsweep::detail {

/// Each round draws pivots from the items that might still be at a cut, and counts the items before each, on all ranks.
/// That leaves only those between the two pivots around each cut.
class Splitters {
 public:
  /// It takes all its memory here. What it is given must outlive it.
  Splitters(const Ranks& ranks, Steps& steps, const Stash& sorted, std::span<const Type> fields,
            const Ordering& ordering);

  /// Rank r is to get the items from `[r]` up to `[r + 1]`. If the comparison proves to be no order, each keeps its
  /// own.
  std::span<const std::uint64_t> find(Party& party);

 private:
  /// A place in the order of all items.
  struct Place {
    std::uint64_t all;  ///< How many items come before it.
    std::uint64_t own;  ///< How many of those are this rank's.

    auto operator<=>(const Place&) const = default;
  };

  struct Range {
    Place low;
    Place high;
  };

  /// Which pivots are this rank's. Those before are of lower ranks.
  struct Draw {
    std::size_t first_own;
    std::size_t end_own;
    std::size_t count;
  };

  /// Lists the ranges that have a cut within them, each once.
  void list_open();
  Draw draw(Party& party, std::uint64_t round);
  void fetch_pivots();
  void count_before_pivots(const Draw& draw);
  /// Returns false if this rank's counts contradict one another.
  bool narrow(const Draw& draw);

  Steps& steps_;
  const Stash& sorted_;
  const Ordering& ordering_;
  Stash pivots_;
  Stash positions_;  // of each pivot among the sorted items, or of where it would go
  Mirror pivots_here_;
  Mirror positions_here_;
  std::vector<std::uint64_t> cuts_;  // each among all items, and at the end among this rank's
  std::vector<Range> ranges_;        // around each cut
  std::vector<Range> open_;
  std::vector<std::uint64_t> drawn_;   // the positions of this rank's pivots
  std::vector<std::uint64_t> totals_;  // of the items before each pivot
  std::vector<Place> places_;
};

}  // namespace upsweep::detail
