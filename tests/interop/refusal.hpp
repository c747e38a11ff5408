#pragma once

#include <functional>
#include <string>

#include "support/harness.hpp"

/// `fails_with`, for its commonest code.
inline testing::AssertionResult is_refused(const std::string& words, const std::function<void()>& call,
                                           up::Errc code = up::Errc::invalid_argument) {
  return conformance::fails_with(code, {words}, call);
}
