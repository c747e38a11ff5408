// The text that names a device, in UPSWEEP_BACKEND or in Device's constructor.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

namespace upsweep::detail {

/// In the order of Vendor.
inline constexpr auto kBackendNames = std::to_array<std::string_view>({
#define UPSWEEP_BACKEND_ROW(name, ...) #name,
#include <upsweep/detail/backends.def>
});

struct Choice {
  std::size_t backend = 0;  ///< A position in kBackendNames.
  std::size_t index = 0;
  bool needs_gpu = false;  ///< Only what `auto` tries before the CPU does.
};

/// The devices to try, in order. Throws `invalid_argument` for text that names none.
std::vector<Choice> parse_selector(std::string_view text);

}  // namespace upsweep::detail
