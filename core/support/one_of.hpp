#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

namespace upsweep::detail {

/// Two or more choices for a message, as "a, b or c".
inline std::string one_of(std::span<const std::string_view> choices) {
  return fmt::format("{} or {}", fmt::join(choices.first(choices.size() - 1), ", "), choices.back());
}

}  // namespace upsweep::detail
