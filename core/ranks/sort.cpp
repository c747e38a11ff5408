// Each rank sorts its own items, and sends each of them straight to the rank where it belongs. That merges what it
// gets.

#include "compose/sort.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "compose/outline.hpp"
#include "ranks/splitters.hpp"

namespace upsweep::detail {
namespace {

/// Merging any more runs, two at a time, takes longer than a radix sort of them all.
constexpr std::size_t kMostMergedRuns = 8;

/// Two ranks swap their runs in pieces that stay in the cache, and yet take far longer than a message's latency.
constexpr std::size_t kSwappedBytes = 2 << 20;

/// An array with a run for each rank.
struct Runs {
  /// The starts must outlive it.
  Runs(Steps& steps, std::span<const Type> fields, std::size_t count, std::span<const std::uint64_t> run_starts)
      : items(steps, fields, count, Stash::Life::lasting), mirror(steps, items), starts(run_starts) {}

  [[nodiscard]] Stash of(std::size_t rank) const { return items.slice(starts[rank], starts[rank + 1] - starts[rank]); }
  [[nodiscard]] std::span<std::byte> bytes_of(std::size_t rank) const {
    return mirror.bytes(starts[rank], starts[rank + 1] - starts[rank]);
  }

  /// Uploads or downloads all but a rank's run.
  void move_others(void (Mirror::*move)(std::size_t, std::size_t) const, std::size_t rank) const {
    (mirror.*move)(0, starts[rank]);
    (mirror.*move)(starts[rank + 1], starts.back() - starts[rank + 1]);
  }

  Stash items;
  Mirror mirror;
  std::span<const std::uint64_t> starts;
};

/// Merges one run or two.
void add_join(Steps& steps, std::span<const Stash> runs, const Ordering& ordering, const Storer& store) {
  if (runs.size() == 1) {
    runs[0].add_copying(steps, store);
  } else {
    add_merge(steps, runs[0].items(), runs[1].items(), ordering, store);
  }
}

/// This rank's own run is among the received if they have a place for it, and else still among the sent.
void add_merges(Steps& steps, const Runs& sent, const Runs& received, std::size_t rank, const Ordering& ordering,
                const Storer& store) {
  std::vector<Stash> runs;
  for (std::size_t r = 0; r + 1 < received.starts.size(); ++r) {
    Stash run = (r == rank && received.of(r).size() == 0 ? sent : received).of(r);
    if (run.size() != 0) runs.push_back(std::move(run));
  }
  if (runs.empty()) return;
  const std::size_t count = sent.items.size();
  if (ordering.has_key() && runs.size() > kMostMergedRuns) {
    add_sort(steps, received.items.items(), ordering, {1, count}, count, store, sent.items.room());
    return;
  }

  for (std::array rooms = {&sent.items, &received.items}; runs.size() > 2; std::swap(rooms[0], rooms[1])) {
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

/// Finds where the run from each rank is to go. With one merge or none, a rank's own needs no place.
void place_received(Ranks& ranks, std::span<const std::uint64_t> sent_starts, std::span<std::uint64_t> counts,
                    std::span<std::uint64_t> starts) {
  std::adjacent_difference(sent_starts.begin(), sent_starts.end(), counts.begin());
  ranks.all_to_all(counts.subspan(1), starts.subspan(1));
  if (std::ranges::count_if(starts, [](std::uint64_t count) { return count != 0; }) <= 2) starts[ranks.rank() + 1] = 0;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

void exchange(Ranks& ranks, const Runs& sent, const Runs& received) {
  for (std::size_t distance = 1; distance < ranks.size(); ++distance) {
    const std::size_t to = (ranks.rank() + distance) % ranks.size();
    const std::size_t from = (ranks.rank() + ranks.size() - distance) % ranks.size();
    ranks.send_and_receive(sent.bytes_of(to), to, received.bytes_of(from), from);
  }
}

void swap_runs(Ranks& ranks, const Runs& runs, std::span<std::byte> piece) {
  const std::size_t other = 1 - ranks.rank();
  for (std::span left = runs.bytes_of(other); !left.empty(); left = left.subspan(piece.size())) {
    piece = piece.first(std::min(piece.size(), left.size()));
    ranks.send_and_receive(left.first(piece.size()), other, piece, other);
    std::ranges::copy(piece, left.begin());
  }
}

}  // namespace

void submit_sort_among(Ranks& ranks, QueueState& queue, const Sorting& sorting) {
  refuse_count(queue, sorting.items);
  if (ranks.size() == 1) {
    submit_sort(queue, sorting);
    return;
  }
  const Call& call = sorting.items;
  check_sizes(queue, call, call.inputs);
  const std::vector<Type> fields = probe(queue, call).fields;
  const Ordering ordering(sorting.order);
  Steps steps(queue, call.primitive);
  Runs sent(steps, fields, call.inputs, {});
  add_sort(steps, Items::of(call, sorting.item_bytes), ordering, {1, call.inputs}, call.inputs, sent.items.storer());
  Splitters splitters(ranks, steps, sent.items, fields, ordering);
  std::vector<std::uint64_t> counts(ranks.size() + 1);
  std::vector<std::uint64_t> starts(counts.size());

  Party party(ranks, queue, call.primitive);
  party.agree({.operation = Outline(queue, sorting).operation_with_values()});
  party.attempt([&] { steps.run(); });
  sent.starts = splitters.find(party);
  // Of two ranks, each gets as many items as it sends. So it needs no new memory, whose first touch is slow on a CPU.
  const bool swaps = ranks.size() == 2;
  if (!swaps) place_received(ranks, sent.starts, counts, starts);

  std::optional<Runs> apart;
  const Runs* received = &sent;
  std::vector<std::byte> piece;
  party.attempt([&] {
    sent.move_others(&Mirror::download, ranks.rank());
    if (swaps) {
      steps.as_part_of_call([&] { piece.resize(std::min(kSwappedBytes, sent.bytes_of(1 - ranks.rank()).size())); });
    } else {
      received = &apart.emplace(steps, fields, starts.back(), starts);
      const Stash gap = received->of(ranks.rank());
      if (gap.size() != 0) sent.of(ranks.rank()).add_copying(steps, gap.storer());
    }
    add_merges(steps, sent, *received, ranks.rank(), ordering, storer_of(call));
  });
  party.meet();
  swaps ? swap_runs(ranks, sent, piece) : exchange(ranks, sent, *received);
  party.end([&] {
    received->move_others(&Mirror::upload, ranks.rank());
    steps.run();
  });
}

}  // namespace upsweep::detail
