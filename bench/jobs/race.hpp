#pragma once

#include <string>
#include <vector>

#include "jobs/peers.hpp"

namespace bench {

struct Race {
  std::vector<std::string> devices = {"auto"};
  std::vector<std::string> jobs = {"table", "graph", "particles"};
  int repeats = 5;
  job::table::Shape table = {.sales = 1 << 27, .customers = 2'000'000, .cities = 10'000};
  job::graph::Shape graph = {.scale = 22};
  job::particles::Shape particles = {.particles = 1 << 24};
};

/// Prints a line for each job, device and contender. Returns whether all were right, with one digest for each job.
bool run(const Race& race);

}  // namespace bench
