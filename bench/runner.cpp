#include "runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace bench {
namespace {

constexpr std::size_t kRoomForOffsets = 64;  // bytes
constexpr double kSecondsPerTiming = 2.5e-3;
constexpr double kMostCallsPerTiming = 10000;

std::size_t calls_per_timing(double seconds_per_call) {
  return static_cast<std::size_t>(std::clamp(std::ceil(kSecondsPerTiming / seconds_per_call), 1., kMostCallsPerTiming));
}

}  // namespace

/// One contender's part in one task.
struct Runner::Heat {
  const Entry* entry;
  Contender contender;
  Measurement measurement;
};

Runner::Runner(const std::vector<upsweep::Device>& devices, const Settings& settings)
    : settings_(settings),
      input_(settings.bytes + kRoomForOffsets),
      entries_(line_up(devices, input_.bytes().size())),
      result_(settings.check ? settings.bytes : 0),
      checker_(input_.bytes().first(settings.check ? input_.bytes().size() : 0)) {}

std::vector<Measurement> Runner::run(Task task) {
  load(task);
  if (task.is_ragged()) {
    if (!pareto_ || pareto_->view().keys.size() != task.count) pareto_.emplace(task.count);
    task.ragged = pareto_->view();
  }
  if (task.algorithm == Algorithm::copy_if) {
    task.kept = positives_before_blocks(items_of<const float>(input_.bytes()).first(task.count)).back();
  }
  std::vector<Heat> heats = enter(task);

  for (Heat& heat : heats) {
    heat.entry->selected().time(heat.contender.call);  // compiles kernels and starts threads
    for (int trial = 0; trial < 2; ++trial) {
      // The quickest trial counts, as a stall would otherwise leave a short call to be timed alone.
      heat.measurement.calls = std::max(heat.measurement.calls, calls_per_timing(time_one_call(heat)));
    }
  }

  // The contenders take turns, so that a drift in clocks or temperature falls on all alike.
  for (int repeat = 0; repeat < settings_.repeats; ++repeat) {
    for (Heat& heat : heats) heat.measurement.seconds.push_back(time_one_call(heat));
  }

  std::vector<Measurement> measurements;
  for (Heat& heat : heats) {
    if (settings_.check) check(task, heat);
    std::ranges::sort(heat.measurement.seconds);
    measurements.push_back(std::move(heat.measurement));
  }
  return measurements;
}

void Runner::load(const Task& task) {
  if (loaded_ == input_key(task)) return;
  loaded_.reset();
  right_copies_.clear();
  generate_input(task, input_.bytes());
  for (const Entry& entry : entries_) entry.selected().load(task, input_.bytes());
  loaded_ = input_key(task);
}

std::vector<Runner::Heat> Runner::enter(const Task& task) {
  std::vector<Heat> heats;
  for (const Entry& entry : entries_) {
    if (task.needs_double() && !entry.devices.front().has_double) continue;
    for (Contender& contender : entry.selected().contenders(task)) {
      if (contender.role == Role::peer && !settings_.peers) continue;
      Measurement measurement;
      measurement.name = contender.name;
      measurement.role = contender.role;
      for (const upsweep::DeviceInfo& device : entry.devices) measurement.devices.push_back(device.id);
      measurement.bytes = contender.role == Role::copy ? 2 * task.input_bytes() : task.bytes_moved();
      heats.push_back({&entry, std::move(contender), std::move(measurement)});
    }
  }
  return heats;
}

double Runner::time_one_call(const Heat& heat) {
  if (std::exchange(spinning_, heat.contender.threads) != heat.contender.threads) wait_for_idle_threads();

  Team& team = heat.entry->selected();
  const auto call = [&](std::size_t times) {
    for (std::size_t i = 0; i < times; ++i) heat.contender.call();
  };
  // The lead-in wakes threads and fills caches. It also keeps a GPU busy while the first timed call is launched.
  const std::size_t calls = heat.measurement.calls;
  call(std::max<std::size_t>(calls / 2, 1));
  return team.time([&] { call(calls); }) / static_cast<double>(calls);
}

void Runner::check(const Task& task, Heat& heat) {
  const bool is_copy = heat.contender.role == Role::copy;
  const std::pair copy(heat.entry, task.input_bytes());
  heat.measurement.checked = true;
  if (is_copy && right_copies_.contains(copy)) return;

  const auto result = result_.bytes().first(is_copy ? task.input_bytes() : task.output_bytes());
  heat.entry->selected().collect(heat.contender.call, is_copy ? 0 : task.out_offset * task.item_bytes(), result);
  const bool exact = heat.contender.role == Role::ours && heat.entry->devices.front().exact;
  std::string& difference = heat.measurement.difference;
  difference = is_copy ? checker_.check_copy(result) : checker_.check(task, result, exact);
  if (!difference.empty()) return;
  if (is_copy) {
    right_copies_.insert(copy);
  } else if (task.writes_keys()) {
    difference = Checker::check_run_keys(task, heat.contender.run_keys());
  } else if (heat.contender.returned) {
    difference = checker_.check_returned(task, heat.contender.returned());
  }
}

}  // namespace bench
