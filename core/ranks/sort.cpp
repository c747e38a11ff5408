// Each rank sorts its own items, and sends each of them straight to the rank where it belongs. That merges what it
// gets.

#include "compose/sort.hpp"

#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "compose/outline.hpp"
#include "ranks/splitters.hpp"

namespace upsweep::detail {
namespace {

/// Merging any more runs, two at a time, takes longer than a radix sort of them all.
constexpr std::size_t kMostMergedRuns = 8;

/// The two arrays of a rank, and the run in them for each rank.
struct Runs {
  Stash sent;
  Stash received;  ///< It has a gap for this rank's own run, which stays in `sent`.
  std::span<const std::uint64_t> sent_starts;
  std::vector<std::uint64_t> received_starts;
};

/// Merges one run or two.
void add_join(Steps& steps, std::span<const Stash> runs, const Ordering& ordering, const Storer& store) {
  if (runs.size() == 1) return runs[0].add_copying(steps, store);
  add_merge(steps, runs[0].items(), runs[1].items(), ordering, store);
}

void add_merges(Steps& steps, const Runs& all, std::size_t rank, const Ordering& ordering, const Storer& store) {
  const auto run_of = [](const Stash& stash, std::span<const std::uint64_t> starts, std::size_t r) {
    return stash.slice(starts[r], starts[r + 1] - starts[r]);
  };
  std::vector<Stash> runs;
  const auto list_runs = [&](const Stash& own) {
    runs.clear();
    for (std::size_t r = 0; r + 1 < all.received_starts.size(); ++r) {
      const Stash run = r == rank ? own : run_of(all.received, all.received_starts, r);
      if (run.size() != 0) runs.push_back(run);
    }
  };
  const Stash own = run_of(all.sent, all.sent_starts, rank);
  list_runs(own);
  if (runs.empty()) return own.add_copying(steps, store);
  if (runs.size() <= 2) return add_join(steps, runs, ordering, store);

  const Stash gap = run_of(all.received, all.received_starts, rank);
  own.add_copying(steps, gap.storer());
  list_runs(gap);
  if (ordering.has_key() && runs.size() > kMostMergedRuns)
    return add_sort(steps, all.received.items(), ordering, {1, all.received.size()}, all.received.size(), store);

  for (std::array<const Stash*, 2> rooms = {&all.sent, &all.received}; runs.size() > 2; std::swap(rooms[0], rooms[1])) {
    std::vector<Stash> longer;
    for (std::size_t r = 0, start = 0; r < runs.size(); r += 2, start += longer.back().size()) {
      const std::span pair = std::span(runs).subspan(r, std::min<std::size_t>(2, runs.size() - r));
      longer.push_back(rooms[0]->slice(start, pair[0].size() + (pair.size() == 2 ? pair[1].size() : 0)));
      add_join(steps, pair, ordering, longer.back().storer());
    }
    runs = std::move(longer);
  }
  add_join(steps, runs, ordering, store);
}

/// Calls `move(first, count)` for the items before a rank's run, and for those after it.
template <class Move>
void for_others(std::span<const std::uint64_t> starts, std::size_t rank, const Move& move) {
  move(0, starts[rank]);
  move(starts[rank + 1], starts.back() - starts[rank + 1]);
}

void exchange(Ranks& ranks, const Runs& runs, const Mirror& sent, const Mirror& received) {
  const auto run_of = [](const Mirror& mirror, std::span<const std::uint64_t> starts, std::size_t r) {
    return mirror.bytes(starts[r], starts[r + 1] - starts[r]);
  };
  for (std::size_t distance = 1; distance < ranks.size(); ++distance) {
    const std::size_t to = (ranks.rank() + distance) % ranks.size();
    const std::size_t from = (ranks.rank() + ranks.size() - distance) % ranks.size();
    ranks.send_and_receive(run_of(sent, runs.sent_starts, to), to, run_of(received, runs.received_starts, from), from);
  }
}

}  // namespace

void submit_sort_among(Ranks& ranks, QueueState& queue, const Sorting& sorting) {
  if (ranks.size() == 1) return submit_sort(queue, sorting);
  const Call& call = sorting.items;
  const std::size_t rank = ranks.rank();
  check_sizes(queue, call, call.inputs);
  const std::vector<Type> fields = probe(queue, call).fields;
  const Ordering ordering(sorting.order);
  Steps steps(queue, call.primitive);
  Runs runs{{steps, fields, call.inputs, Stash::Life::lasting},
            {steps, fields, call.inputs, Stash::Life::lasting},
            {},
            std::vector<std::uint64_t>(ranks.size() + 1)};
  const Mirror sent(steps, runs.sent);
  const Mirror received(steps, runs.received);
  std::vector<std::uint64_t> counts(ranks.size() + 1);
  Splitters splitters(ranks, steps, runs.sent, fields, ordering);
  add_sort(steps, Items::of(call, sorting.item_bytes), ordering, {1, call.inputs}, call.inputs, runs.sent.storer(),
           runs.received.room());

  Party party(ranks, queue, call.primitive);
  party.agree({.operation = Outline(queue, sorting).operation_with_values()});
  party.attempt([&] { steps.run(); });
  runs.sent_starts = splitters.find(party);
  std::adjacent_difference(runs.sent_starts.begin(), runs.sent_starts.end(), counts.begin());
  ranks.all_to_all(std::span(counts).subspan(1), std::span(runs.received_starts).subspan(1));
  std::partial_sum(runs.received_starts.begin(), runs.received_starts.end(), runs.received_starts.begin());

  party.attempt([&] {
    for_others(runs.sent_starts, rank, [&](std::size_t first, std::size_t count) { sent.download(first, count); });
    add_merges(steps, runs, rank, ordering, storer_of(call));
  });
  party.meet();
  exchange(ranks, runs, sent, received);
  party.end([&] {
    for_others(runs.received_starts, rank,
               [&](std::size_t first, std::size_t count) { received.upload(first, count); });
    steps.run();
  });
}

}  // namespace upsweep::detail
