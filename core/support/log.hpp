#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <utility>

#include "support/text.hpp"

namespace upsweep::detail {

/// Writes a line to standard error if UPSWEEP_LOG asks for that.
template <class... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
  static const bool kEnabled = is_switched_on("UPSWEEP_LOG");
  if (kEnabled) std::fprintf(stderr, "upsweep: %s\n", fmt::format(format, std::forward<Args>(args)...).c_str());
}

}  // namespace upsweep::detail
