#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <upsweep/device.hpp>
#include <utility>
#include <vector>

#include "cases.hpp"
#include "checker.hpp"
#include "grouping_checker.hpp"
#include "host.hpp"
#include "input.hpp"
#include "lineup.hpp"
#include "measurement.hpp"
#include "task.hpp"

namespace bench {

/// A call of more seconds than this needs no lead-in, and is timed at most so many times.
inline constexpr double kSlowCall = 0.25;
inline constexpr int kSlowRepeats = 3;

struct Settings {
  std::size_t bytes = std::size_t{1} << 30;  ///< The most in an array of input or output.
  double window = 2.5e-3;                    ///< The seconds for which a short call is repeated in one timing.
  int repeats = 11;
  bool check = true;
  bool peers = true;  ///< The copy runs either way.
};

/// Times and checks all the contenders, one task at a time.
class Runner {
 public:
  Runner(const std::vector<upsweep::Device>& devices, const Settings& settings, std::span<const Case> cases);

  /// Takes one of those cases.
  std::vector<Measurement> run(const Case& benchmark);

 private:
  struct Heat;

  void load(const Task& task);
  std::vector<Heat> enter(const Task& task, const Scenario* scenario);
  void calibrate(const Task& task, Heat& heat);
  double time_one_call(const Task& task, const Heat& heat);
  void check(const Task& task, Heat& heat);

  Settings settings_;
  std::map<InputKey, std::size_t> input_bytes_;  // the most that any case needs
  std::size_t ragged_items_ = 0;                 // likewise
  HostArray input_;
  HostArray indices_;
  std::optional<InputKey> loaded_;
  std::optional<ParetoSegments> pareto_;

  // These take no memory if nothing is checked.
  HostArray result_;
  Checker checker_;
  GroupingChecker grouping_checker_;

  std::vector<Entry> entries_;  // after the arrays that they pin
  std::string spinning_;        // the pool of threads that was used last

  // Many tasks share a copy, which is slow to fetch. These have copied so many bytes of the loaded input correctly.
  std::set<std::pair<const Entry*, std::size_t>> right_copies_;
};

}  // namespace bench
