// Whether a machine has a GPU that its user would want, as far as that can be told with no driver.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <upsweep/detail/native.hpp>

namespace upsweep::detail {

/// A GPU that the kernel shows.
struct ShownGpu {
  std::string obstacle;  ///< Why this user cannot open it, with the remedy. Empty if they can.
};

/// Looks in `root`/dev for a GPU of the backend's vendor.
std::optional<ShownGpu> shown_gpu(Vendor vendor, const std::filesystem::path& root);

/// Whether the environment hides all the GPUs that the backend would use.
bool gpus_are_hidden(Vendor vendor);

}  // namespace upsweep::detail
