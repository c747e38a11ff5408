#pragma once

#include <cstddef>
#include <span>
#include <upsweep/device.hpp>

#include "cases.hpp"

namespace bench {

/// Runs a short form of each case, on all cores at once, so that most kernels need not be compiled one by one. The
/// values in `input` do not matter, and it is as large as any case's.
void precompile(const upsweep::Device& device, std::span<const Case> cases, std::span<const std::byte> input);

}  // namespace bench
