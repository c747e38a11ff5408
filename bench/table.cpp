#include "table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>

#include "lineup.hpp"

namespace bench {
namespace {

constexpr auto kRow = "{:<28} {:<8} {:>10} {:>6} {:>7} {:>6} {:>6} {:>6}  {}\n";

std::string percent(std::optional<double> ratio) { return ratio ? fmt::format("{:.1f}%", *ratio * 100) : "-"; }

std::string microseconds(double seconds) { return fmt::format("{:.{}f}", seconds * 1e6, seconds < 1e-4 ? 2 : 1); }

}  // namespace

void print_heading(const std::vector<upsweep::Device>& devices, const Settings& settings) {
  fmt::print("Upsweep {}: at most {} bytes of input, medians of {} (at most {} for a call of over {} s)\n",
             upsweep::version(), settings.bytes, settings.repeats, kSlowRepeats, kSlowCall);
  for (const upsweep::Device& device : devices) fmt::print("{}: {}\n", device.id(), device.name());
  fmt::print("Peers built: {}\n", describe_peers());
  fmt::print("Ratios are our speed over that of a copy, the plain case, the first device and each peer.\n");
  fmt::print("Speeds count the bytes that a case must read and write, so 100% of a copy is all that they allow.\n\n");
  fmt::print(kRow, "case", "device", "µs", "spread", "GB/s", "copy", "plain", "first", "peers (µs), fastest first");
}

void print_rows(const Outcome& outcome) {
  const std::string name = outcome.benchmark.name();
  for (const Comparison& row : outcome.comparisons) {
    std::string peers;
    for (const Comparison::Peer& peer : row.peers) {
      peers += fmt::format("{}{:.2f}x {} ({})", peers.empty() ? "" : ", ", peer.ratio, peer.name,
                           microseconds(peer.seconds));
    }
    if (const std::optional<double> launch = row.empty_launch) {
      peers += fmt::format("{}{:+.2f} µs beside an empty launch ({})", peers.empty() ? "" : "; ",
                           (row.ours.median() - *launch) * 1e6, microseconds(*launch));
    }
    fmt::print(kRow, name, row.device(), microseconds(row.ours.median()), percent(row.ours.spread()),
               fmt::format("{:.1f}", row.ours.bandwidth() / 1e9), percent(row.to_copy), percent(row.to_plain),
               percent(row.to_first_device), peers.empty() ? "-" : peers);
  }
  for (const Measurement& measurement : outcome.measurements) {
    if (!measurement.wrong()) continue;
    fmt::print("{:<28} {:<8} WRONG: {}: {}\n", name, measurement.devices.front(), measurement.name,
               measurement.difference);
  }
  if (!outcome.error.empty()) fmt::print("{:<28} ERROR: {}\n", name, outcome.error);
  std::fflush(stdout);
}

void print_verdict(const std::vector<Outcome>& outcomes, const Settings& settings) {
  const auto failures = std::ranges::count_if(outcomes, &Outcome::failed);
  if (failures != 0) {
    fmt::print("\n{} of {} cases FAILED.\n", failures, outcomes.size());
  } else {
    fmt::print("\n{}\n", settings.check ? "Every result is right." : "The results were not checked.");
  }
}

}  // namespace bench
