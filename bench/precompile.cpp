#include "precompile.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "host.hpp"
#include "input.hpp"
#include "scenarios/scenario.hpp"
#include "suites/suites.hpp"

namespace bench {
namespace {

/// The kernel for rows or columns depends on their number, and an ordering's or a grouping's on its size. So many items
/// get the one for the most.
constexpr std::size_t kItemsOfLines = std::size_t{1} << 24;
constexpr std::size_t kOtherItems = std::size_t{1} << 12;

void run_briefly(const upsweep::Device& device, const Scenario& scenario, std::size_t bytes) {
  const Trial trial = scenario.prepare(upsweep::Queue(device), std::min(bytes, kItemsOfLines * sizeof(float)));
  trial.call();
  for (const Trial::Yardstick& other : trial.yardsticks) other.call();
}

void run_briefly(const upsweep::Device& device, Task task, std::span<const std::byte> input) {
  std::size_t most = task.is_ordering() || task.is_grouping() ? kItemsOfLines : kOtherItems;
  if (task.width != 0) most = std::max(kItemsOfLines - kItemsOfLines % task.width, task.width);
  task.count = std::min(task.count, most);
  ParetoSegments pareto(task.is_ragged() ? task.count : 0);
  if (task.is_ragged()) task.ragged = pareto.first(task.count);
  const std::vector<std::int32_t> indices(task.index_count());
  task.grouping.indices = indices;

  const std::unique_ptr<Suite> suite = make_upsweep_suite(device);
  suite->load(task, input.first(task.extent() * task.item_bytes()));
  std::vector<std::byte> result(task.output_item_bytes());
  suite->collect(suite->contenders(task).front().call, task.out_offset * result.size(), result);
}

}  // namespace

void precompile(const upsweep::Device& device, std::span<const Case> cases, std::span<const std::byte> input) {
  std::vector<Case> chosen;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const bool is_largest = i + 1 == cases.size() || cases[i + 1].base != cases[i].base;
    if (is_largest && (device.info().has_double || !cases[i].task.needs_double())) chosen.push_back(cases[i]);
  }
  for_each_index(chosen.size(), 1, [&](std::size_t i) {
    try {
      if (chosen[i].scenario != nullptr) {
        run_briefly(device, *chosen[i].scenario, chosen[i].task.input_bytes());
      } else {
        run_briefly(device, chosen[i].task, input);
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the case itself meets the error, and reports it
    }
  });
}

}  // namespace bench
