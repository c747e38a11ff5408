// The steps that the calls which order items are made of.
#pragma once

#include <upsweep/sort.hpp>

#include "compose/cargo.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {

/// Stores the first `kept` items of each line's sorted order. The output is no input's memory. `takes_count` is as
/// in Step.
void add_sort(Steps& steps, const Items& items, const Ordering& ordering, backend::Lines lines, std::size_t kept,
              const Storer& store, const Room& room = {}, bool takes_count = false);

/// The same, which first selects the items where that is quicker.
void add_top_k(Steps& steps, const Items& items, const Ordering& ordering, const backend::Lines& lines,
               std::size_t kept, const Storer& store);
/// As `probe`, but throws if the output overlaps the input.
Probe probe_top_k(QueueState& queue, const Call& call);

/// Stores the merged order. The output is no input's memory.
void add_merge(Steps& steps, const Items& a, const Items& b, const Ordering& ordering, const Storer& store);

/// The one line of a whole array, or those of its cut. Throws if that does not fit.
backend::Lines lines_of(const QueueState& queue, const Sorting& sorting);

}  // namespace upsweep::detail
