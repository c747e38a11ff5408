#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <upsweep/error.hpp>

#include "support/text.hpp"

namespace upsweep::detail {

/// The bytes that a variable allows, which it gives in mebibytes. `none` says what 0 stands for.
inline std::size_t memory_limit(const char* variable, std::size_t usual_bytes, std::string_view none) {
  const std::string_view text = environment(variable);
  if (text.empty()) return usual_bytes;
  const auto mebibytes = parse_count(text);
  if (mebibytes && *mebibytes <= SIZE_MAX >> 21) return *mebibytes << 20;
  throw Error(Errc::invalid_argument,
              fmt::format(R"({} is "{}"; give a whole number of mebibytes, or 0 for {})", variable, text, none));
}

}  // namespace upsweep::detail
