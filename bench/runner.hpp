#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <upsweep/device.hpp>
#include <utility>
#include <vector>

#include "checker.hpp"
#include "host.hpp"
#include "input.hpp"
#include "lineup.hpp"
#include "measurement.hpp"
#include "task.hpp"

namespace bench {

struct Settings {
  std::size_t bytes = std::size_t{1} << 30;  ///< Of input.
  int repeats = 11;
  bool check = true;
  bool peers = true;  ///< The copy runs either way.
};

/// Times and checks all the contenders, one task at a time.
class Runner {
 public:
  Runner(const std::vector<upsweep::Device>& devices, const Settings& settings);

  std::vector<Measurement> run(Task task);

 private:
  struct Heat;

  void load(const Task& task);
  std::vector<Heat> enter(const Task& task);
  double time_one_call(const Heat& heat);
  void check(const Task& task, Heat& heat);

  Settings settings_;
  HostArray input_;
  std::optional<InputKey> loaded_;
  std::optional<ParetoSegments> pareto_;
  std::vector<Entry> entries_;
  std::string spinning_;  // the pool of threads that was used last

  // These take no memory if nothing is checked.
  HostArray result_;
  Checker checker_;

  // Many tasks share a copy, which is slow to fetch. These have copied so many bytes of the loaded input correctly.
  std::set<std::pair<const Entry*, std::size_t>> right_copies_;
};

}  // namespace bench
