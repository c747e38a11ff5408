#include "cuda/compiler.hpp"

#include "gpu/compilation.hpp"
#include "gpu/nvidia.hpp"

namespace upsweep::cuda {

Compiler::Compiler(int capability, int driver_version)
    : choice_(choose_nvrtc(capability, driver_version)),
      makes_cubin_(choice_.architecture == capability),
      options_(gpu::nvrtc_options(makes_cubin_ ? "sm" : "compute", choice_.architecture)) {}

std::string Compiler::identity() const { return gpu::identity_of(choice_.nvrtc, options_); }

std::string Compiler::compile(const std::string& source) const {
  const Nvrtc& nvrtc = choice_.nvrtc;
  gpu::Compilation compilation(nvrtc, source);
  compilation.run(options_);
  return makes_cubin_ ? compilation.fetch(nvrtc.cubin_size, nvrtc.cubin) : compilation.fetch(nvrtc.ptx_size, nvrtc.ptx);
}

}  // namespace upsweep::cuda
