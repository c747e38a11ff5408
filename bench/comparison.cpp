#include "comparison.hpp"

#include <algorithm>
#include <utility>

namespace bench {
namespace {

/// The ratio to the fastest of those with this role on this device.
std::optional<double> ratio_to(const Measurement& ours, const Outcome& outcome, Role role, const std::string& device) {
  double best = 0;
  for (const Measurement& other : outcome.measurements) {
    if (other.role == role && other.is_on(device)) best = std::max(best, other.bandwidth());
  }
  return best > 0 ? std::optional(ours.bandwidth() / best) : std::nullopt;
}

}  // namespace

bool Outcome::failed() const { return !error.empty() || std::ranges::any_of(measurements, &Measurement::wrong); }

std::vector<Comparison> compare(const Outcome& outcome, const std::vector<Outcome>& earlier,
                                const std::string& first_device) {
  std::vector<Comparison> comparisons;
  for (const Measurement& ours : outcome.measurements) {
    if (ours.role != Role::ours) continue;
    Comparison comparison;
    comparison.ours = ours;
    const std::string device = comparison.device();

    for (const Measurement& peer : outcome.measurements) {
      if (!peer.is_on(device)) continue;
      const double seconds = peer.median();
      if (peer.role == Role::peer) comparison.peers.push_back({peer.name, seconds, seconds / ours.median()});
      if (peer.role == Role::launch)
        comparison.empty_launch = std::min(comparison.empty_launch.value_or(seconds), seconds);
    }
    std::ranges::sort(comparison.peers, {}, &Comparison::Peer::seconds);

    if (outcome.benchmark.task.clock == Clock::device) comparison.to_copy = ratio_to(ours, outcome, Role::copy, device);
    if (device != first_device) comparison.to_first_device = ratio_to(ours, outcome, Role::ours, first_device);
    for (const Outcome& other : earlier) {
      if (other.benchmark.base == outcome.benchmark.plain && other.benchmark.size == outcome.benchmark.size)
        comparison.to_plain = ratio_to(ours, other, Role::ours, device);
    }
    comparisons.push_back(std::move(comparison));
  }
  return comparisons;
}

}  // namespace bench
