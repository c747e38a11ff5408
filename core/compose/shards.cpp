// Every device totals its shard. One small table then passes from each to the next, and they all scan.

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <upsweep/sharded.hpp>
#include <vector>

#include "compose/partials.hpp"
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
template <class Shard>
void run_all(std::deque<Shard>& shards) {
  for (const bool is_host : {false, true}) {
    for (Shard& shard : shards) {
      if (shard.queue().device().is_host() == is_host) shard.run();
    }
  }
}

void sum_exactly(std::span<const Queue> queues, std::span<const Call> calls) {
  std::deque<Steps> shards;
  std::deque<PartialSum> sums;
  for (std::size_t s = 0; s < queues.size(); ++s) {
    Steps& steps = shards.emplace_back(*queues[s].state(), Primitive::reduce);
    steps.refuse_capture(kCannotContinueInGraph);
    sums.emplace_back(steps, calls[s]).add_filling(steps, s == 0);
  }
  run_all(shards);

  std::vector<std::uint64_t> total(sums[0].words().count);
  std::vector<std::uint64_t> words(total.size());
  const std::size_t bytes = std::span(total).size_bytes();
  for (std::size_t s = 0; s < queues.size(); ++s) {
    shards[s].as_part_of_call([&] { shards[s].queue().read(sums[s].words(), words.data(), bytes); });
    std::ranges::transform(total, words, total.begin(), std::plus());
  }
  Steps& last = shards.back();
  last.as_part_of_call([&] { last.queue().write(sums.back().words(), total.data(), bytes); });
  sums.back().add_result(last);
  last.run();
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
    submit_uncut(*queues[0].state(), calls[0]);
    return;
  }
  if (calls[0].is_exact) {
    sum_exactly(queues, calls);
    return;
  }
  std::deque<Stretch> stretches;
  std::vector<Summary> totals;
  totals.reserve(queues.size());
  for (std::size_t s = 0; s < queues.size(); ++s) {
    totals.push_back(stretches.emplace_back(*queues[s].state(), calls[s]).add_totals(s == 0 ? 0 : totals.back().end));
  }
  check_apart(stretches);
  run_all(stretches);

  std::vector<std::byte> entries;
  std::vector<View> prefixes;
  for (std::size_t s = 0; s < queues.size(); ++s) {
    const Summary before = stretches[s].new_summary(0, totals[s].begin, entries);
    prefixes.push_back(stretches[s].add_prefixes(before, totals[s]));
    stretches[s].run();
    entries.resize(stretches[s].table_bytes());
    stretches[s].download(before, entries);
  }

  const std::size_t first = calls[0].primitive == Primitive::reduce ? queues.size() - 1 : 0;
  for (std::size_t s = first; s < queues.size(); ++s) stretches[s].add_results(totals[s], prefixes[s]);
  run_all(stretches);
} catch (const std::bad_alloc& failure) {
  queues[0].state()->device().fail(name_of(calls[0].primitive), failure);
}

}  // namespace upsweep::detail
