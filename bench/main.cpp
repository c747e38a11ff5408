// upsweep-bench: times Upsweep beside its peers and a plain copy, and checks every result.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <fstream>
#include <new>
#include <stdexcept>
#include <string>
#include <upsweep/device.hpp>
#include <utility>
#include <variant>
#include <vector>

#include "comparison.hpp"
#include "json.hpp"
#include "options.hpp"
#include "runner.hpp"
#include "summary.hpp"
#include "table.hpp"

namespace bench {
namespace {

std::vector<upsweep::Device> open_devices(const std::vector<std::string>& names) {
  std::vector<upsweep::Device> devices;
  for (const std::string& name : names) {
    const upsweep::Device device(name);
    if (std::ranges::count(devices, device) == 0) devices.push_back(device);
  }
  if (devices.empty()) devices.emplace_back();
  return devices;
}

std::vector<Outcome> run_cases(const Options& options, const std::vector<upsweep::Device>& devices) {
  Runner runner(devices, options.settings, options.cases);
  print_heading(devices, options.settings);
  std::vector<Outcome> outcomes;
  for (const Case& benchmark : options.cases) {
    Outcome outcome;
    outcome.benchmark = benchmark;
    try {
      outcome.measurements = runner.run(benchmark);
    } catch (const std::exception& error) {
      outcome.error = error.what();  // the other cases may still work
    }
    outcome.comparisons = compare(outcome, outcomes, devices.front().id());
    print_rows(outcome);
    outcomes.push_back(std::move(outcome));
  }
  if (options.summary) {
    for (const upsweep::Device& device : devices) print_summary(outcomes, device.id());
  }
  if (!options.too_large.empty()) {
    fmt::print("\nNot run, as they need a larger --bytes: {}\n", fmt::join(options.too_large, " "));
  }
  print_verdict(outcomes, options.settings);
  return outcomes;
}

int run(const Options& options) {
  if (options.list) {
    for (const Case& benchmark : options.cases) fmt::print("{}\n", benchmark.name());
    return 0;
  }
  const std::vector<upsweep::Device> devices = open_devices(options.devices);

  std::ofstream json;  // opened first, so that a bad path wastes no run
  if (!options.json_path.empty()) json.open(options.json_path);
  if (!json) throw std::runtime_error("cannot create " + options.json_path);

  const std::vector<Outcome> outcomes = run_cases(options, devices);
  if (json.is_open()) {
    write_json(json, devices, options.settings, outcomes);
    if (!json.flush()) throw std::runtime_error("cannot write " + options.json_path);
  }
  return std::ranges::any_of(outcomes, &Outcome::failed) ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const std::variant<bench::Options, int> parsed = bench::parse_options(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  return bench::run(std::get<bench::Options>(parsed));
} catch (const std::bad_alloc&) {
  std::fputs("upsweep-bench: out of host memory; try a smaller --bytes or --sizes\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "upsweep-bench: %s\n", error.what());
  return 1;
}
