#pragma once

#include "compose/grouping.hpp"

namespace upsweep::detail {

/// Reduces each column of each bin's rows. The keys are the bins, and `offsets` says where each starts among them.
void add_row_groups(Steps& steps, const Grouping& rows, const Stash& offsets, const Fold& fold, const Survey& survey);

}  // namespace upsweep::detail
