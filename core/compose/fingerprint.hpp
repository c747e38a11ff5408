#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "trace/trace.hpp"

namespace upsweep::detail {

/// Gives that many bytes from the start of the view.
using ScalarReader = std::function<std::uint64_t(const View&, std::size_t)>;

/// A hash of what one of a kernel's functions computes, with its types and host numbers but not its buffers. It covers
/// the values of Scalars only if it can `read` them. It does not depend on the order in which a compiler evaluated the
/// operands of an expression.
std::uint64_t fingerprint(const Trace& trace, Stage stage, const ScalarReader& read = {});

}  // namespace upsweep::detail
