#include "hip/compiler.hpp"

#include <fmt/core.h>

#include "gpu/compilation.hpp"
#include "hip/entries.hpp"
#include "hip/status.hpp"

namespace upsweep::hip {

// On AMD, hipRTC reports the same version in every release, so the runtime's is added.
std::string Compiler::identity() const {
  return fmt::format("HIP {} {}", release(), gpu::identity_of(hiprtc(), options_));
}

std::string Compiler::compile(const std::string& source) const {
  gpu::Compilation compilation(hiprtc(), source);
  compilation.run(options_);
  return compilation.fetch(hiprtc().code_size, hiprtc().code);
}

}  // namespace upsweep::hip
