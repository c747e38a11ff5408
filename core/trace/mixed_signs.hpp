// The operations of <upsweep/detail/mixed_signs.hpp>, as ones on operands of a single type.
#pragma once

#include <cstdint>

#include "trace/trace.hpp"

namespace upsweep::detail {

/// The two operands have one width.
Ref record_mixed(Trace& trace, Op op, const Ref* operands);

/// The same for two host numbers, which may be narrower than the unsigned `common`.
std::uint64_t compute_mixed(Op op, Type common, const Number* operands);

}  // namespace upsweep::detail
