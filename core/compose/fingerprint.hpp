#pragma once

#include <cstdint>

#include "trace/trace.hpp"

namespace upsweep::detail {

/// A hash of what one of a kernel's functions computes, with its types and host numbers but not its buffers. It does
/// not depend on the order in which a compiler evaluated the operands of an expression.
std::uint64_t fingerprint(const Trace& trace, Stage stage);

}  // namespace upsweep::detail
