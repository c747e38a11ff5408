// Where NVRTC may be.
#pragma once

#include <string>
#include <vector>

namespace upsweep::cuda {

/// The variable that names one NVRTC, or its folder, in place of the search.
inline constexpr const char* kNvrtcVariable = "UPSWEEP_NVRTC";

/// What to open, the most likely first: bare names for the loader to look for, and files that exist.
std::vector<std::string> nvrtc_candidates();

}  // namespace upsweep::cuda
