#pragma once

#include <gtest/gtest.h>

#include <string_view>
#include <upsweep/error.hpp>

namespace up = upsweep;

/// Succeeds if `call` throws an Error with this code, and with these words in its message.
template <class Call>
testing::AssertionResult is_refused(std::string_view words, const Call& call,
                                    up::Errc code = up::Errc::invalid_argument) {
  try {
    static_cast<void>(call());
  } catch (const up::Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "code " << static_cast<int>(error.code()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}
