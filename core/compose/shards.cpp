// Every device totals its shard. One small table then passes from each to the next, and they all scan.

#include <fmt/core.h>

#include <deque>
#include <upsweep/sharded.hpp>
#include <vector>

#include "compose/stretch.hpp"

namespace upsweep::detail {
namespace {

void check_apart(const std::deque<Stretch>& stretches) {
  for (std::size_t s = 0; s < stretches.size(); ++s) {
    for (std::size_t t = 0; t < stretches.size(); ++t) {
      if (s == t || !stretches[s].writes_over(stretches[t])) continue;
      refuse(stretches[s].queue(), stretches[s].call(),
             fmt::format("the output of shard {} overlaps a buffer of shard {}; write to a separate buffer", s, t));
    }
  }
}

/// The host works before a launch returns, so the other devices are started first.
void launch_all(std::deque<Stretch>& stretches) {
  for (const bool is_host : {false, true}) {
    for (Stretch& stretch : stretches) {
      if (stretch.queue().device().is_host() == is_host) stretch.launch();
    }
  }
}

}  // namespace

void check_shards(Primitive primitive, std::size_t queues, std::size_t inputs, std::size_t outputs) {
  if (queues != 0 && inputs == queues && outputs == queues) return;
  throw Error(Errc::invalid_argument,
              fmt::format("upsweep::sharded::{}: there are {} queues, {} inputs and {} outputs; give at least one "
                          "shard, and one of each for every shard",
                          name_of(primitive), queues, inputs, outputs));
}

void submit_shards(std::span<const Queue> queues, std::span<const Call> calls) try {
  if (queues.size() == 1) {
    submit(*queues[0].state(), calls[0]);
    return;
  }
  std::deque<Stretch> stretches;
  std::vector<Summary> totals;
  totals.reserve(queues.size());
  for (std::size_t s = 0; s < queues.size(); ++s) {
    totals.push_back(stretches.emplace_back(*queues[s].state(), calls[s]).add_totals(s == 0 ? 0 : totals.back().end));
  }
  check_apart(stretches);
  launch_all(stretches);

  std::vector<std::byte> entries;
  std::vector<View> prefixes;
  for (std::size_t s = 0; s < queues.size(); ++s) {
    const Summary before = stretches[s].new_summary(0, totals[s].begin, entries);
    prefixes.push_back(stretches[s].add_prefixes(before, totals[s]));
    stretches[s].launch();
    entries.resize(stretches[s].table_bytes());
    stretches[s].download(before, entries);
  }

  const std::size_t first = calls[0].primitive == Primitive::reduce ? queues.size() - 1 : 0;
  for (std::size_t s = first; s < queues.size(); ++s) stretches[s].add_results(totals[s], prefixes[s]);
  launch_all(stretches);
} catch (const std::bad_alloc& failure) {
  queues[0].state()->device().fail(name_of(calls[0].primitive), failure);
}

}  // namespace upsweep::detail
