// The text of an expression, and the place of a mistake in it.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <upsweep/error.hpp>

namespace upsweep::expression {

struct Source {
  std::string_view role;  ///< The parameter that held the text, such as "expression" or "op".
  std::string_view text;

  /// Lines and columns count from 1. The line is given only where it is not the first.
  [[noreturn]] void fail(std::size_t offset, std::string_view cause, Errc code = Errc::invalid_argument) const {
    const std::string_view before = text.substr(0, offset);
    const auto breaks = std::count(before.begin(), before.end(), '\n');
    const std::string line = breaks == 0 ? "" : fmt::format("line {}, ", breaks + 1);
    const std::size_t column = breaks == 0 ? offset + 1 : offset - before.rfind('\n');
    throw Error(code, fmt::format("{}, {}column {}: {}", role, line, column, cause));
  }
};

}  // namespace upsweep::expression
