#pragma once

#include "trace/trace.hpp"

namespace upsweep::detail {

/// Records an integer `divide` or `remainder` by an argument or a constant as a multiplication. The tape is the same
/// for every value of an argument, 0 and negative ones too, so a new divisor compiles nothing.
Ref divide_by_known(Trace& trace, Op op, Ref dividend, Ref divisor);

}  // namespace upsweep::detail
