#include "devices/gpu_presence.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>
#include <system_error>

#include "support/text.hpp"

namespace upsweep::detail {
namespace {

namespace fs = std::filesystem;

/// A container may get any one of NVIDIA's numbers, and `nvidiactl` is there even with no GPU.
bool stands_for_gpu(Vendor vendor, std::string_view file) {
  constexpr std::string_view kNvidia = "nvidia";
  if (vendor == Vendor::cuda) return file.starts_with(kNvidia) && parse_count(file.substr(kNvidia.size()));
  return vendor == Vendor::hip && file == "kfd";
}

bool hides_all(const char* variable) {
  const std::string_view devices = environment(variable);
  return devices == "-1" || (devices.empty() && std::getenv(variable) != nullptr);  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

std::optional<ShownGpu> shown_gpu(Vendor vendor, const fs::path& root) {
  std::optional<ShownGpu> shown;
  std::error_code ignored;
  for (fs::directory_iterator file(root / "dev", ignored); file != fs::directory_iterator(); file.increment(ignored)) {
    if (!stands_for_gpu(vendor, file->path().filename().native())) continue;
    if (access(file->path().c_str(), R_OK | W_OK) == 0) return ShownGpu();
    const std::string cause = std::generic_category().message(errno);
    shown = {fmt::format("{} cannot be opened ({}), so join the group that owns it", file->path().native(), cause)};
  }
  return shown;
}

// HIP follows CUDA's variable too, and OpenCL serves every vendor.
bool gpus_are_hidden(Vendor vendor) {
  if (hides_all("CUDA_VISIBLE_DEVICES")) return true;
  return vendor != Vendor::cuda && (hides_all("HIP_VISIBLE_DEVICES") || hides_all("ROCR_VISIBLE_DEVICES"));
}

}  // namespace upsweep::detail
