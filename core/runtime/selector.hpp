// The text that names a device, in UPSWEEP_BACKEND or in Device's constructor.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

namespace upsweep::detail {

/// In the order in which `auto` tries them, which is that of Vendor too.
inline constexpr std::array<std::string_view, 4> kBackendNames = {"cuda", "hip", "opencl", "cpu"};

struct Choice {
  std::size_t backend = 0;  ///< A position in kBackendNames.
  std::size_t index = 0;
  bool needs_gpu = false;
};

/// The devices to try, in order. Throws `invalid_argument` for text that names none.
std::vector<Choice> parse_selector(std::string_view text);

}  // namespace upsweep::detail
