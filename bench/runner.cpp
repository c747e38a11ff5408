#include "runner.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "grouping_input.hpp"
#include "ordering_checks.hpp"
#include "precompile.hpp"
#include "scenarios/scenario.hpp"

namespace bench {
namespace {

constexpr double kMostCallsPerTiming = 10000;

/// Few enough to fit in any driver's queue of launches, which would block the host if it filled.
constexpr std::size_t kCallsPerBatch = 64;
constexpr std::size_t kBatchesPerTiming = 16;

std::size_t array_bytes(std::span<const Case> cases) {
  std::size_t bytes = 0;
  for (const Case& benchmark : cases)
    bytes = std::max(bytes, benchmark.task.extent() * benchmark.task.output_item_bytes());
  return bytes;
}

std::size_t index_bytes(std::span<const Case> cases) {
  std::size_t count = 0;
  for (const Case& benchmark : cases) count = std::max(count, benchmark.task.index_count());
  return count * sizeof(std::int32_t);
}

void repeat(const Contender& contender, std::size_t calls) {
  for (std::size_t i = 0; i < calls; ++i) contender.call();
}

/// The seconds that the host spends in the calls. It waits for the device between batches, with its clock stopped.
double time_on_host(Suite& suite, const Contender& contender, std::size_t calls) {
  std::chrono::duration<double> spent{};
  for (std::size_t done = 0; done < calls; done += kCallsPerBatch) {
    suite.time([&] {
      const auto start = std::chrono::steady_clock::now();
      repeat(contender, kCallsPerBatch);
      spent += std::chrono::steady_clock::now() - start;
    });
  }
  return spent.count();
}

/// The suite's contenders, each with the bytes that it moves. A scenario takes the place of all but the copies.
std::vector<std::pair<Contender, std::size_t>> entrants(Suite& suite, const Task& task, const Scenario* scenario) {
  std::vector<std::pair<Contender, std::size_t>> all;
  for (Contender& contender : suite.contenders(task)) {
    const Role role = contender.role;
    if (scenario == nullptr || role == Role::copy) {
      all.emplace_back(std::move(contender), role == Role::copy ? 2 * task.input_bytes() : task.bytes_moved());
    } else if (role == Role::ours) {
      const Trial trial = scenario->prepare(*suite.queue(), task.input_bytes());
      all.emplace_back(Contender{.name = contender.name,
                                 .role = role,
                                 .call = trial.call,
                                 .threads = contender.threads,
                                 .check = trial.check},
                       trial.bytes);
      for (const Trial::Yardstick& other : trial.yardsticks)
        all.emplace_back(Contender{other.name, Role::peer, other.call, contender.threads}, trial.bytes);
    }
  }
  return all;
}

}  // namespace

/// One contender's part in one task.
struct Runner::Heat {
  const Entry* entry;
  Contender contender;
  Measurement measurement;
  bool is_slow = false;
};

Runner::Runner(const std::vector<upsweep::Device>& devices, const Settings& settings, std::span<const Case> cases)
    : settings_(settings),
      input_(array_bytes(cases)),
      indices_(index_bytes(cases)),
      result_(settings.check ? input_.bytes().size() : 0),
      checker_(result_.bytes().size()),
      entries_(line_up(devices, input_.bytes().size())) {
  for (const Case& benchmark : cases) {
    const Task& task = benchmark.task;
    std::size_t& bytes = input_bytes_[input_key(task)];
    bytes = std::max(bytes, task.extent() * task.item_bytes());
    if (task.is_ragged()) ragged_items_ = std::max(ragged_items_, task.count);
  }
  for (const upsweep::Device& device : devices) {
    if (!device.id().starts_with("cpu")) precompile(device, cases, input_.bytes());
  }
  for (const Entry& entry : entries_) {
    entry.selected().pin(input_.bytes());
    if (!indices_.bytes().empty()) entry.selected().pin(indices_.bytes());
    if (settings.check) entry.selected().pin(result_.bytes());
  }
}

std::vector<Measurement> Runner::run(const Case& benchmark) {
  Task task = benchmark.task;
  load(task);
  if (task.is_ragged()) {
    if (!pareto_) pareto_.emplace(ragged_items_);
    task.ragged = pareto_->first(task.count);
  }
  if (task.algorithm == Algorithm::copy_if) {
    task.kept = positives_before_blocks(items_of<const float>(input_.bytes()).first(task.count)).back();
  }
  if (task.ordering.returns_count()) task.kept = count_kept(task, input_.bytes());
  if (task.is_grouping()) {
    const auto indices = items_of<std::int32_t>(indices_.bytes()).first(task.index_count());
    generate_indices(task.grouping, indices);
    task.grouping.indices = indices;
    task.kept = grouping_checker_.start(task);
  }
  std::vector<Heat> heats = enter(task, benchmark.scenario);

  for (Heat& heat : heats) calibrate(task, heat);

  // The contenders take turns, so that a drift in clocks or temperature falls on all alike.
  for (int turn = 0; turn < settings_.repeats; ++turn) {
    for (Heat& heat : heats) {
      if (!heat.is_slow || turn < kSlowRepeats) heat.measurement.seconds.push_back(time_one_call(task, heat));
    }
  }

  std::vector<Measurement> measurements;
  for (Heat& heat : heats) {
    const bool is_yardstick = benchmark.scenario != nullptr && heat.contender.role == Role::peer;
    if (settings_.check && heat.contender.role != Role::launch && !is_yardstick) check(task, heat);
    std::ranges::sort(heat.measurement.seconds);
    measurements.push_back(std::move(heat.measurement));
  }
  return measurements;
}

void Runner::load(const Task& task) {
  if (loaded_ == input_key(task)) return;
  loaded_.reset();
  right_copies_.clear();
  const std::span<std::byte> input = input_.bytes().first(input_bytes_.at(input_key(task)));
  generate_input(task, input);
  checker_.load(input);
  for (const Entry& entry : entries_) entry.selected().load(task, input);
  loaded_ = input_key(task);
}

std::vector<Runner::Heat> Runner::enter(const Task& task, const Scenario* scenario) {
  std::vector<Heat> heats;
  for (const Entry& entry : entries_) {
    if (task.needs_double() && !entry.devices.front().has_double) continue;
    for (auto& [contender, bytes] : entrants(entry.selected(), task, scenario)) {
      if (contender.role == Role::peer && !settings_.peers) continue;
      Measurement measurement;
      measurement.name = contender.name;
      measurement.role = contender.role;
      for (const upsweep::DeviceInfo& device : entry.devices) measurement.devices.push_back(device.id);
      measurement.bytes = contender.role == Role::launch ? 0 : bytes;
      heats.push_back({&entry, std::move(contender), std::move(measurement)});
    }
  }
  return heats;
}

void Runner::calibrate(const Task& task, Heat& heat) {
  const double first = heat.entry->selected().time(heat.contender.call);  // compiles kernels and starts threads
  std::size_t& calls = heat.measurement.calls;
  if (task.clock == Clock::host) {
    calls = kBatchesPerTiming * kCallsPerBatch;
    return;
  }
  // The first call may have been slow only to compile.
  heat.is_slow = first > kSlowCall && heat.entry->selected().time(heat.contender.call) > kSlowCall;
  if (heat.is_slow) return;
  for (int trial = 0; trial < 2; ++trial) {
    // The quickest trial counts, as a stall would otherwise leave a short call to be timed alone.
    const double fitting = std::ceil(settings_.window / time_one_call(task, heat));
    calls = std::max(calls, static_cast<std::size_t>(std::clamp(fitting, 1., kMostCallsPerTiming)));
  }
}

double Runner::time_one_call(const Task& task, const Heat& heat) {
  if (std::exchange(spinning_, heat.contender.threads) != heat.contender.threads) wait_for_idle_threads();

  Suite& suite = heat.entry->selected();
  const std::size_t calls = heat.measurement.calls;
  if (task.clock == Clock::host) return time_on_host(suite, heat.contender, calls) / static_cast<double>(calls);

  // The lead-in wakes threads and fills caches. It also keeps a GPU busy while the first timed call is launched.
  if (!heat.is_slow) repeat(heat.contender, std::max<std::size_t>(calls / 2, 1));
  return suite.time([&] { repeat(heat.contender, calls); }) / static_cast<double>(calls);
}

void Runner::check(const Task& task, Heat& heat) {
  const bool is_copy = heat.contender.role == Role::copy;
  const std::pair copy(heat.entry, task.input_bytes());
  heat.measurement.checked = true;
  if (is_copy && right_copies_.contains(copy)) return;
  if (heat.contender.check) {
    heat.measurement.difference = heat.contender.check();
    return;
  }

  const auto result = result_.bytes().first(is_copy ? task.input_bytes() : task.output_bytes());
  heat.entry->selected().collect(heat.contender.call, is_copy ? 0 : task.out_offset * task.output_item_bytes(), result);
  // Every half is a normal float, and so is every sum of them, so their bits are the same even on an inexact device.
  const bool exact =
      heat.contender.role == Role::ours && (heat.entry->devices.front().exact || task.algorithm == Algorithm::half);
  std::string& difference = heat.measurement.difference;
  if (is_copy) {
    difference = checker_.check_copy(result);
  } else if (task.is_ordering()) {
    difference = check_ordering(task, input_.bytes(), result, heat.contender.leeway);
  } else if (task.is_grouping()) {
    difference = grouping_checker_.check(input_.bytes(), result, exact);
  } else {
    difference = checker_.check(task, result, exact);
  }
  if (!difference.empty()) return;
  if (is_copy) {
    right_copies_.insert(copy);
  } else if (task.writes_keys()) {
    difference = Checker::check_run_keys(task, heat.contender.run_keys());
  } else if (heat.contender.group_keys) {
    difference = grouping_checker_.check_keys(heat.contender.group_keys());
  } else if (heat.contender.returned) {
    difference = checker_.check_returned(task, heat.contender.returned());
  }
}

}  // namespace bench
