#pragma once

#include <functional>
#include <string>
#include <vector>

#include "folds.hpp"

namespace conformance {

/// Two buffers that no refused call may change.
struct Refusals {
  up::Queue q;
  Guarded<I32> first{q, 100};
  Guarded<I32> second{q, 100};
  up::Buffer<I32> x = first.buffer();
  up::Buffer<I32> y = second.buffer();

  testing::AssertionResult refuses(std::vector<std::string> words, const std::function<void()>& call) const {
    words.push_back(q.device().id());
    if (auto result = fails_with(up::Errc::invalid_argument, words, call); !result) return result;
    if (auto result = first.is_untouched(); !result) return result;
    if (auto result = second.is_untouched(); !result) return result;
    return does_ordinary_work(q);
  }
};

}  // namespace conformance
