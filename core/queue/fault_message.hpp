// From a call to the code with which its kernels mark a fault, and from that to an error.
#pragma once

#include <cstdint>
#include <upsweep/detail/recorder.hpp>
#include <upsweep/error.hpp>

#include "backend/backend.hpp"

namespace upsweep::detail {

/// It is never 0, and leaves its lowest bits to the kernel.
std::uint32_t fault_code(Primitive primitive);

ir::Cause cause_of(const backend::Fault& fault);
Error error_for(const backend::Fault& fault);

}  // namespace upsweep::detail
