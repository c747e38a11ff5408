// Each rank picks its own best items. They are merged up a tree, keeping k at each step, and rank 0 tells the rest.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "compose/outline.hpp"
#include "compose/sort.hpp"
#include "ranks/mirror.hpp"
#include "ranks/party.hpp"

namespace upsweep::detail {

void submit_top_k_among(Ranks& ranks, QueueState& queue, const Sorting& sorting) {
  refuse_count(queue, sorting.items);
  if (ranks.size() == 1) {
    submit_top_k(queue, sorting);
    return;
  }
  const Call& call = sorting.items;
  const std::size_t k = call.outputs;
  check_sizes(queue, call, kAnySize);
  const std::vector<Type> fields = probe_top_k(queue, call).fields;
  const Ordering ordering(sorting.order, true);
  Steps steps(queue, call.primitive);
  Steps last(queue, call.primitive);
  // Two lists of k, and then their merge.
  const Stash lists(steps, fields, 4 * k, Stash::Life::lasting);
  const Mirror mirror(steps, lists.slice(0, 2 * k));
  std::size_t held = std::min(k, call.inputs);
  const Stash own = lists.slice(0, held);
  add_top_k(steps, Items::of(call, sorting.item_bytes), ordering, {1, call.inputs}, held, own.storer());
  lists.slice(0, k).add_copying(last, storer_of(call));
  std::vector<std::uint64_t> starts(ranks.size() + 1);

  Party party(ranks, queue, call.primitive);
  party.agree({.operation = Outline(queue, sorting).operation_with_values(), .results = k});
  party.find_starts(call.inputs, starts);
  if (k > starts.back()) {
    refuse(
        queue, call,
        fmt::format("k is {}, which is more than the {} items of all the ranks; slice the output", k, starts.back()));
  }

  party.attempt([&] { steps.run(); });
  const auto take = [&](std::size_t from, std::size_t end) {
    const std::size_t count = std::min<std::uint64_t>(k, starts[end] - starts[from]);
    std::byte is_whole{};
    ranks.send_and_receive({}, from, {&is_whole, 1}, from);
    ranks.send_and_receive({}, from, mirror.bytes(k, count), from);
    if (is_whole == std::byte{0}) party.stop();
    const Stash earlier = lists.slice(0, held);
    const Stash later = lists.slice(k, count);
    const Stash merged = lists.slice(2 * k, held + count);
    held = std::min(k, held + count);
    const Stash kept = lists.slice(0, held);
    party.attempt([&] {
      mirror.upload(k, count);
      add_merge(steps, earlier.items(), later.items(), ordering, merged.storer());
      merged.slice(0, held).add_copying(steps, kept.storer());
      steps.run();
    });
  };
  const auto share = [&] {
    party.attempt([&] { mirror.download(0, held); });
    return mirror.bytes(0, held);
  };
  const auto give = [&](std::size_t to) {
    const std::span list = share();
    const auto is_whole = static_cast<std::byte>(party.is_working());
    ranks.send_and_receive({&is_whole, 1}, to, {}, to);
    ranks.send_and_receive(list, to, {}, to);
  };
  party.climb(std::cref(take), give);
  ranks.broadcast(ranks.rank() == 0 ? share() : mirror.bytes(0, k), 0);
  party.meet();
  party.end([&] {
    mirror.upload(0, k);
    last.run();
  });
}

}  // namespace upsweep::detail
