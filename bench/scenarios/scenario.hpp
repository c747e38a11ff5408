// A piece of everyday work that makes its own data and checks its own result. Adding one touches no suite.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <upsweep/queue.hpp>
#include <vector>

namespace bench {

/// A scenario that is ready to run on one queue.
struct Trial {
  /// Something else that sets the pace, on the same device.
  struct Yardstick {
    std::string name;
    std::function<void()> call;
  };

  std::size_t bytes;  ///< The least that a call must read and write.
  std::function<void()> call;
  /// Makes one more call, and says how its result is wrong, if it is.
  std::function<std::string()> check;
  std::vector<Yardstick> yardsticks = {};
};

struct Scenario {
  std::string name;
  /// `bytes` is about the size of the input, and at least 16.
  std::function<Trial(const upsweep::Queue& q, std::size_t bytes)> prepare;
};

std::vector<Scenario> scan_scenarios();
std::vector<Scenario> host_scenarios();
std::vector<Scenario> loop_scenarios();
std::vector<Scenario> job_scenarios();
std::vector<Scenario> totals_scenarios();
std::vector<Scenario> view_scenarios();

}  // namespace bench
