// Between `upsweep_backend` and the library's own name for it.
#pragma once

#include <fmt/core.h>

#include <upsweep/detail/native.hpp>

#include "c/boundary.hpp"

namespace upsweep::c {

constexpr upsweep_backend backend_of(detail::Vendor vendor) { return UPSWEEP_CUDA + static_cast<int>(vendor); }

static_assert(backend_of(detail::Vendor::hip) == UPSWEEP_HIP && backend_of(detail::Vendor::opencl) == UPSWEEP_OPENCL &&
              backend_of(detail::Vendor::cpu) == UPSWEEP_CPU);

inline detail::Vendor vendor(upsweep_backend backend) {
  if (backend < UPSWEEP_CUDA || backend > UPSWEEP_CPU) {
    refuse(fmt::format("{} is not an upsweep_backend; give UPSWEEP_CUDA, UPSWEEP_HIP, UPSWEEP_OPENCL or UPSWEEP_CPU",
                       backend));
  }
  return static_cast<detail::Vendor>(backend - UPSWEEP_CUDA);
}

}  // namespace upsweep::c
