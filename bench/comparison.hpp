#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cases.hpp"
#include "measurement.hpp"

namespace bench {

/// Upsweep on one device, against the rest. Each ratio is our speed over the other's, in bytes read and written a
/// second, so above 1 we are ahead.
struct Comparison {
  struct Peer {
    std::string name;
    double seconds;
    double ratio;
  };

  Measurement ours;
  std::vector<Peer> peers;                ///< The fastest first.
  std::optional<double> to_copy;          ///< To the fastest copy on the same hardware.
  std::optional<double> to_plain;         ///< To the plain case, if this is a variant and that was run.
  std::optional<double> to_first_device;  ///< To Upsweep on the first device, if this is another.
  std::optional<double> empty_launch;     ///< The seconds of the quickest, where the host is timed.

  [[nodiscard]] const std::string& device() const { return ours.devices.front(); }
};

/// All that is known of one case.
struct Outcome {
  Case benchmark;
  std::vector<Measurement> measurements;
  std::vector<Comparison> comparisons;
  std::string error;  ///< Why the case could not be finished, if it could not.

  [[nodiscard]] bool failed() const;
};

/// One comparison for each device that ran the case.
std::vector<Comparison> compare(const Outcome& outcome, const std::vector<Outcome>& earlier,
                                const std::string& first_device);

}  // namespace bench
