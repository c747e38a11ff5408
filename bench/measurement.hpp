#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "suite.hpp"

namespace bench {

/// How one contender did in one case.
struct Measurement {
  std::string name;
  Role role = Role::peer;
  std::vector<std::string> devices;  ///< The ids of the devices that it runs on or is compared with.
  std::size_t bytes = 0;             ///< Read and written by one call.
  std::size_t calls = 1;             ///< In each timing.
  std::vector<double> seconds;       ///< For one call, from each timing, in increasing order.
  bool checked = false;
  std::string difference;  ///< From the right result, if the check found one.

  [[nodiscard]] double median() const { return (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2; }
  [[nodiscard]] double bandwidth() const { return static_cast<double>(bytes) / median(); }
  [[nodiscard]] bool wrong() const { return !difference.empty(); }

  /// The distance between the quartiles, as a share of the median.
  [[nodiscard]] double spread() const {
    const std::size_t quarter = seconds.size() / 4;
    return (seconds[seconds.size() - 1 - quarter] - seconds[quarter]) / median();
  }

  [[nodiscard]] bool is_on(const std::string& device) const { return std::ranges::count(devices, device) != 0; }
};

}  // namespace bench
