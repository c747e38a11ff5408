#pragma once

#include "compose/fold.hpp"

namespace upsweep::detail {

/// Adds the steps of a reduce or scan of any layout. `record_parts` records the functions that the layout needs.
void add_fold(Steps& steps, const Step& step, const Fold& fold, const InlineFunction<void(Trace&)>& record_parts);

/// Adds the steps of an exact sum of lines, whose items have these fields. `takes_count` is as in Step.
void add_exact_sum(Steps& steps, const Fold& fold, const backend::Lines& lines, std::span<const Type> fields,
                   bool takes_count);

}  // namespace upsweep::detail
