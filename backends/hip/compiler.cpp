#include "hip/compiler.hpp"

#include <fmt/core.h>
#include <hip/hiprtc.h>

#include "gpu/compilation.hpp"
#include "hip/runtime.hpp"

namespace upsweep::hip {
namespace {

struct Hiprtc {
  using Program = hiprtcProgram;
  static constexpr auto kName = "hipRTC";
  static constexpr auto kSuccess = HIPRTC_SUCCESS;
  static constexpr auto kOutOfMemory = HIPRTC_ERROR_OUT_OF_MEMORY;
  static constexpr auto kExplain = &hiprtcGetErrorString;
  static constexpr auto kVersion = &hiprtcVersion;
  static constexpr auto kCreate = &hiprtcCreateProgram;
  static constexpr auto kDestroy = &hiprtcDestroyProgram;
  static constexpr auto kCompile = &hiprtcCompileProgram;
  static constexpr auto kLogSize = &hiprtcGetProgramLogSize;
  static constexpr auto kLog = &hiprtcGetProgramLog;
};

using Compilation = gpu::Compilation<Hiprtc>;

}  // namespace

void Compiler::load() { const Compilation unused("\n"); }

// On AMD, hipRTC reports the same version in every release, so the runtime's is added.
std::string Compiler::identity() const {
  int release = 0;
  if (hipRuntimeGetVersion(&release) != hipSuccess) release = HIP_VERSION;
  return fmt::format("HIP {} {}", release, Compilation::identity(options_));
}

std::string Compiler::compile(const std::string& source) const {
  Compilation compilation(source);
  compilation.run(options_);
  return compilation.fetch(hiprtcGetCodeSize, hiprtcGetCode);
}

}  // namespace upsweep::hip
