// The calls of the soak, each with its right answer.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace soak {

namespace up = upsweep;

struct Case {
  std::string name;
  std::vector<float> expected;
  /// The output has the size of `expected`. Any queue of the device will do.
  std::function<void(const up::Queue&, const up::Buffer<float>& output)> run;
};

/// Calls of each kind, on up to `longest` items. Most are short.
std::vector<Case> make_calls(const up::Queue& q, std::size_t longest);

}  // namespace soak
