#include "summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>

namespace bench {
namespace {

// A case is behind only if it loses by both of these.
constexpr double kLevelShare = 0.02;
constexpr double kLevelSeconds = 1e-6;

struct Row {
  const Case* benchmark;
  const Comparison* comparison;

  [[nodiscard]] double seconds() const { return comparison->ours.median(); }
  [[nodiscard]] double of_copy() const { return comparison->to_copy.value_or(0); }
  [[nodiscard]] const Comparison::Peer& best_peer() const { return comparison->peers.front(); }
};

/// Cases in order of size leave the last of each base, which is its largest.
void print_distances(const std::vector<Row>& rows) {
  std::vector<Row> largest;
  for (const Row& row : rows) {
    if (!row.comparison->to_copy) continue;
    if (!largest.empty() && largest.back().benchmark->base == row.benchmark->base) largest.pop_back();
    largest.push_back(row);
  }
  if (largest.empty()) return;
  std::ranges::stable_sort(largest, {}, &Row::of_copy);
  fmt::print("Each case at its largest size, from the furthest below the limit that its bytes set:\n");
  for (const Row& row : largest) {
    fmt::print("  {:<28} {:>6.1f}% of copy {:>11.2f} µs\n", row.benchmark->name(), row.of_copy() * 100,
               row.seconds() * 1e6);
  }
}

void print_losses(const std::vector<Row>& contested) {
  std::vector<Row> losses = contested;
  std::erase_if(losses, [](const Row& row) {
    const double peer = row.best_peer().seconds;
    return row.seconds() - peer <= std::max(kLevelShare * peer, kLevelSeconds);
  });
  fmt::print("{} of the {} cases with a peer are behind the best by more than both {:g}% and {:g} µs{}\n",
             losses.size(), contested.size(), kLevelShare * 100, kLevelSeconds * 1e6, losses.empty() ? "." : ":");
  for (const Row& row : losses) {
    const Comparison::Peer& peer = row.best_peer();
    fmt::print("  {:<28} {:>6.3f}x {:>11.2f} µs against {:.2f} for {}\n", row.benchmark->name(), peer.ratio,
               row.seconds() * 1e6, peer.seconds * 1e6, peer.name);
  }
}

void print_mean(const char* title, const std::vector<Row>& contested, const std::function<bool(const Task&)>& counts) {
  double logarithms = 0;
  std::size_t count = 0;
  for (const Row& row : contested) {
    if (!counts(row.benchmark->task)) continue;
    logarithms += std::log(row.best_peer().ratio);
    ++count;
  }
  if (count == 0) return;
  fmt::print("{}: {:.2f}x the best peer, by the geometric mean of {}.\n", title,
             std::exp(logarithms / static_cast<double>(count)), count);
}

}  // namespace

void print_summary(const std::vector<Outcome>& outcomes, const std::string& device) {
  std::vector<Row> rows;
  for (const Outcome& outcome : outcomes) {
    if (outcome.benchmark.task.clock == Clock::host) continue;
    for (const Comparison& comparison : outcome.comparisons) {
      if (comparison.device() == device) rows.push_back({&outcome.benchmark, &comparison});
    }
  }
  fmt::print("\nSummary for {}\n", device);
  print_distances(rows);
  std::erase_if(rows, [](const Row& row) { return row.comparison->peers.empty(); });
  print_losses(rows);
  print_mean("All scans", rows, &Task::is_scan);
  print_mean("Scans of whole arrays", rows, [](const Task& task) { return task.is_scan() && task.cut == Cut::none; });
}

}  // namespace bench
