#pragma once

#include <fmt/core.h>

#include <atomic>
#include <cstdio>
#include <utility>

#include "support/text.hpp"

namespace upsweep::detail {

/// It is read once, but with no static's guard, which a fork could find held.
inline bool is_logging() {
  static constinit std::atomic<int> known = -1;
  if (known.load(std::memory_order_relaxed) < 0) known = is_switched_on("UPSWEEP_LOG") ? 1 : 0;
  return known.load(std::memory_order_relaxed) == 1;
}

/// Writes a line to standard error if UPSWEEP_LOG asks for that.
template <class... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
  if (is_logging()) std::fprintf(stderr, "upsweep: %s\n", fmt::format(format, std::forward<Args>(args)...).c_str());
}

}  // namespace upsweep::detail
