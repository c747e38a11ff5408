#pragma once

#include "compose/fold.hpp"

namespace upsweep::detail {

/// Adds the steps of a reduce or scan of any layout. `record_parts` records the functions that the layout needs.
void add_fold(Steps& steps, const Step& step, const Fold& fold, const InlineFunction<void(Trace&)>& record_parts);

}  // namespace upsweep::detail
