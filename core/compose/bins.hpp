// The parts of a reduce by_index, and of a histogram, that calls among ranks use too.
#pragma once

#include <cstddef>
#include <cstdint>

#include "compose/fold.hpp"

namespace upsweep::detail {

/// The items in a row, which is 1 with no `rows`. Throws unless the sizes fit.
std::size_t checked_width(const QueueState& queue, const Call& call, const Call& indices, const Cut* rows);

/// Adds the steps of a reduce into `bins` rows, in which each index names the bin of `width` items.
void add_bins(Steps& steps, const Call& indices, std::size_t bins, std::size_t width, const Fold& fold,
              const Survey& survey);

/// What a histogram does with the items of a bin. The call must outlive it.
Fold counting(const Call& call, std::uint64_t most);
/// The fold is that, or has another `store`.
void add_histogram(Steps& steps, const Call& call, const Fold& fold);

}  // namespace upsweep::detail
