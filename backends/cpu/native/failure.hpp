#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <string_view>
#include <system_error>
#include <upsweep/error.hpp>

namespace upsweep::cpu {

/// Throws `compile_failed` with what could not be done, and the system's reason.
[[noreturn]] inline void fail_to(std::string_view what, int code = errno) {
  throw Error(Errc::compile_failed, fmt::format("cannot {}: {}", what, std::generic_category().message(code)));
}

}  // namespace upsweep::cpu
