// One more GPU backend, so that the real planning and launch code runs too. Its compiler is the host's.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "gpu/target.hpp"
#include "grid.hpp"

namespace upsweep::test {

/// What is fixed when an emulated device opens.
struct Model {
  gpu::Limits limits;
  gpu::Tuning tuning;
  /// Changes each kernel's source before it is compiled.
  std::function<void(std::string&)> mutate = [](std::string& /*source*/) {};
};

/// Captured work, to be run in order.
using Graph = std::vector<std::function<void()>>;

/// What a test may change between calls.
struct Conditions {
  Schedule schedule;
  Random random;
  std::size_t launches = 0;  ///< So far.
  Graph* capture = nullptr;  ///< Where work goes instead of running.
};

/// The conditions must outlive the device that it opens.
std::unique_ptr<backend::Backend> emulated_backend(Model model, Conditions& conditions);

}  // namespace upsweep::test
