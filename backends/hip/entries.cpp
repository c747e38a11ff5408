// Finds AMD's HIP runtime, and the hipRTC of the same release.

#include "hip/entries.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "backend/unusable_gpu.hpp"
#include "gpu/places.hpp"

namespace upsweep::hip {
namespace {

namespace fs = std::filesystem;

#if HIP_VERSION_MAJOR == 5
static_assert(sizeof(FirstProperties) == sizeof(hipDeviceProp_t) &&
              offsetof(FirstProperties, architecture) == offsetof(hipDeviceProp_t, gcnArchName));
#endif

constexpr std::string_view kRuntimeName = "libamdhip64";

gpu::Library find_runtime() {
  // The program's streams and memory mean nothing to a second runtime.
  if (const auto loaded = gpu::Library::loaded(kRuntimeName)) return *loaded;

  const auto named =
      gpu::files_matching(gpu::place_in("ROCM_PATH"), fmt::format("{{lib,lib64}}/{}.so.[567]", kRuntimeName));
  if (!named.empty()) return gpu::Library(named.front());

  std::vector<std::string> reasons;
  for (const int major : {7, 6, 5}) {
    const std::string name = fmt::format("{}.so.{}", kRuntimeName, major);
    std::vector<std::string> candidates = {name};
    for (const char* folders : {"rocm", "rocm?*"}) {
      const auto files = gpu::files_matching("/opt", fmt::format("{}/lib/{}", folders, name));
      candidates.insert(candidates.end(), files.begin(), files.end());
    }
    for (const std::string& candidate : candidates) {
      try {
        return gpu::Library(candidate);
      } catch (const Error& error) {
        reasons.emplace_back(error.what());
      }
    }
  }
  throw Error(Errc::no_device, fmt::format("{}", fmt::join(reasons, ", and ")));
}

/// Early ROCm 5 has it only inside the runtime, and ROCm 7 only beside it, under a name that ends in the same way.
gpu::Library find_hiprtc(const gpu::Library& runtime) {
  fs::path beside = runtime.path();
  beside.replace_filename("libhiprtc" + beside.filename().string().substr(kRuntimeName.size()));
  std::error_code error;
  const fs::path real = fs::canonical(beside, error);  // it finds its own libraries from where it really lies
  if (!error) return gpu::Library(real);
  if (runtime.find_optional("hiprtcCreateProgram").address != nullptr) return runtime;
  throw Error(Errc::no_device, fmt::format("there is no {}", beside.string()));
}

}  // namespace

const Runtime& runtime() try {
  static const Runtime kRuntime{find_runtime()};
  return kRuntime;
} catch (const Error& error) {
  throw Error(Errc::no_device, fmt::format("the HIP runtime is missing or unusable ({}); install ROCm 5.2 to 7, or "
                                           "set ROCM_PATH to its folder",
                                           error.what()));
}

const Hiprtc& hiprtc() {
  static const Hiprtc kHiprtc = [&library = runtime().library] {
    try {
      return Hiprtc{find_hiprtc(library)};
    } catch (const Error& error) {
      throw backend::UnusableGpu(fmt::format(
          "hipRTC is missing or unusable ({}); install the one of the HIP runtime's release", error.what()));
    }
  }();
  return kHiprtc;
}

}  // namespace upsweep::hip
