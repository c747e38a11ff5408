#include "cuda/nvrtc_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>
#include <tuple>
#include <vector>

#include "backend/unusable_gpu.hpp"
#include "cuda/nvrtc_search.hpp"
#include "gpu/compilation.hpp"
#include "gpu/nvidia.hpp"
#include "gpu/places.hpp"

namespace upsweep::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int kOldestForNvrtc13 = 75;

int major_of(int version) { return version / 1000; }

fs::path real_path(const gpu::Library& library) {
  std::error_code ignored;
  return fs::weakly_canonical(library.path(), ignored);
}

/// Throws with the reason if it cannot serve.
NvrtcChoice try_out(const gpu::Library& library, int capability, int driver_version) {
  const Nvrtc nvrtc{library};
  int major = 0;
  int minor = 0;
  int count = 0;
  gpu::check_compiler(nvrtc, nvrtc.version(&major, &minor));
  gpu::check_compiler(nvrtc, nvrtc.count_architectures(&count));
  std::vector<int> known(static_cast<std::size_t>(count));
  gpu::check_compiler(nvrtc, nvrtc.architectures(known.data()));

  NvrtcChoice choice{nvrtc, 1000 * major + 10 * minor, 0};
  for (const int architecture : known) {
    if (architecture <= capability) choice.architecture = std::max(choice.architecture, architecture);
  }
  const auto refuse = [&](const char* reason) { throw Error(Errc::no_device, choice.name() + " " + reason); };
  if (choice.version < gpu::kOldestCuda) refuse("is too old");
  if (choice.architecture == 0) refuse("no longer compiles for that GPU");
  // A driver loads the cubins of its whole major version, but reads no PTX that is newer than itself.
  if (major > major_of(driver_version)) refuse("is newer than the driver");
  if (choice.architecture != capability && choice.version > driver_version)
    refuse("does not know that GPU, and its PTX is newer than the driver");
  return choice;
}

/// NVRTC opens this by its bare name, which the loader matches with what is already loaded, wherever that lies.
NvrtcChoice with_builtins(const NvrtcChoice& choice) {
  const fs::path builtins =
      real_path(choice.nvrtc.library).replace_filename("libnvrtc-builtins.so." + dotted(choice.version));
  if (std::error_code ignored; fs::exists(builtins, ignored)) std::ignore = gpu::Library(builtins);
  return choice;
}

std::string remedy(int capability, int driver_version) {
  const bool needs_12 = major_of(driver_version) == 12 || capability < kOldestForNvrtc13;
  return fmt::format("install CUDA {}'s toolkit or `pip install nvidia-cuda-nvrtc{}`, or name one in {}",
                     needs_12 ? 12 : 13, needs_12 ? "-cu12" : "==13.*", kNvrtcVariable);
}

}  // namespace

std::string dotted(int version) { return fmt::format("{}.{}", major_of(version), version % 1000 / 10); }

std::string NvrtcChoice::name() const {
  return fmt::format("NVRTC {} ({})", dotted(version), real_path(nvrtc.library).string());
}

NvrtcChoice choose_nvrtc(int capability, int driver_version) {
  std::optional<NvrtcChoice> for_ptx;
  std::vector<std::string> reasons;
  for (const std::string& candidate : nvrtc_candidates()) {
    bool is_present = candidate.starts_with('/');
    try {
      const gpu::Library library(candidate);
      is_present = true;
      const NvrtcChoice choice = try_out(library, capability, driver_version);
      if (choice.architecture == capability) return with_builtins(choice);
      if (!for_ptx) for_ptx = choice;
    } catch (const Error& error) {
      if (is_present && std::ranges::find(reasons, error.what()) == reasons.end()) reasons.emplace_back(error.what());
    }
  }
  if (for_ptx) return with_builtins(*for_ptx);

  if (reasons.empty()) reasons.emplace_back("no libnvrtc.so.12 or libnvrtc.so.13 was found");
  const std::string setting = gpu::place_in(kNvrtcVariable);
  throw backend::UnusableGpu(fmt::format(
      "there is no NVRTC for compute capability {}.{} and a driver for CUDA {}{}: {}; {}", capability / 10,
      capability % 10, dotted(driver_version), setting.empty() ? "" : fmt::format(" in {}={}", kNvrtcVariable, setting),
      fmt::join(reasons, ", and "),
      setting.empty() ? remedy(capability, driver_version) : "name another library or folder there, or unset it"));
}

}  // namespace upsweep::cuda
