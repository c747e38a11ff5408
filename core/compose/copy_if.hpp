// Keeping some of an input's items, in order.
#pragma once

#include "compose/results.hpp"

namespace upsweep::detail {

/// Records the fields of the item at hand, and then whether to keep it.
using Filter = InlineFunction<Refs(Trace&)>;

/// Has the call's `store` take the items that are kept, and sets `count` to their number. The output may lie over what
/// the call's own `load` reads, as for a map.
void add_copy_if(Steps& steps, const Call& call, const Filter& filter, const View& count);

}  // namespace upsweep::detail
