// AMD's GPUs, as far as they can be described without one.
#pragma once

#include <cstddef>
#include <string_view>

#include "gpu/target.hpp"
#include "hip/compiler.hpp"

namespace upsweep::hip {

/// `lanes` is the size of a wavefront, and `shared_bytes` the most that a block can ask for.
gpu::Target amd_target(std::size_t lanes, std::size_t multiprocessors, std::size_t shared_bytes);

/// `architecture` is, for example, "gfx90a:sramecc+:xnack-". Throws `no_device` if hipRTC does not know it.
Compiler amd_compiler(std::string_view architecture);

}  // namespace upsweep::hip
