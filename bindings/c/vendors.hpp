// Between `upsweep_backend` and the library's own name for it.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <upsweep/detail/native.hpp>

#include "c/boundary.hpp"
#include "support/one_of.hpp"

namespace upsweep::c {

/// Both are in the order of Vendor.
inline constexpr auto kBackends = std::to_array<upsweep_backend>({
#define UPSWEEP_BACKEND_ROW(name, alias, constant, number) constant,
#include <upsweep/detail/backends.def>
});
inline constexpr auto kBackendConstants = std::to_array<std::string_view>({
#define UPSWEEP_BACKEND_ROW(name, alias, constant, number) #constant,
#include <upsweep/detail/backends.def>
});

inline upsweep_backend backend_of(detail::Vendor vendor) { return kBackends[static_cast<std::size_t>(vendor)]; }

inline detail::Vendor vendor(upsweep_backend backend) {
  const auto* const found = std::ranges::find(kBackends, backend);
  if (found == kBackends.end())
    refuse(fmt::format("{} is not an upsweep_backend; give {}", backend, detail::one_of(kBackendConstants)));
  return static_cast<detail::Vendor>(found - kBackends.begin());
}

}  // namespace upsweep::c
