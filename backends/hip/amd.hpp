// AMD's GPUs, as far as they can be described without one.
#pragma once

#include <cstddef>
#include <string_view>

#include "gpu/target.hpp"
#include "hip/compiler.hpp"

namespace upsweep::hip {

/// On RDNA, the runtime counts a pair of compute units as one multiprocessor, yet its occupancy call divides the shared
/// memory of one unit. So blocks are counted by the unit. Where registers are the limit that may count too many, which
/// is harmless.
std::size_t units_in_multiprocessor(std::string_view architecture);

/// `lanes` is the size of a wavefront, and `shared_bytes` the most that a block can ask for.
gpu::Target amd_target(std::size_t lanes, std::size_t compute_units, std::size_t shared_bytes);

/// `architecture` is, for example, "gfx90a:sramecc+:xnack-". Throws backend::UnusableGpu if hipRTC does not know it.
Compiler amd_compiler(std::string_view architecture);

}  // namespace upsweep::hip
