// Reduces whose operator needs no order. Each rank makes Partials of its own items, and they all join those.

#include "ranks/exact.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "compose/bins.hpp"
#include "compose/cell_code.hpp"
#include "compose/outline.hpp"
#include "compose/partials.hpp"
#include "ranks/mirror.hpp"
#include "ranks/party.hpp"

namespace upsweep::detail {
namespace {

/// So few take less time to send than to ask about.
constexpr std::size_t kMostWordsSentUnasked = 2048;

/// Most planes of an exact sum are 0 on every rank, and need not be sent.
void join(Ranks& ranks, const Partials& partials, std::span<std::uint64_t> words, std::span<std::uint64_t> is_used) {
  const std::span joins = partials.joins();
  const auto planes = [&](std::size_t first, std::size_t end) {
    return words.subspan(first * partials.results(), (end - first) * partials.results());
  };
  std::ranges::fill(is_used, 1);
  if (words.size() > kMostWordsSentUnasked && joins.size() > 1) {
    for (std::size_t p = 0; p < joins.size(); ++p)
      is_used[p] = std::ranges::any_of(planes(p, p + 1), [](std::uint64_t word) { return word != 0; }) ? 1 : 0;
    ranks.all_reduce(is_used, Op::bit_or);
  }
  for (std::size_t first = 0, end = 0; first < joins.size(); first = end) {
    while (end < joins.size() && joins[end] == joins[first] && is_used[end] == is_used[first]) ++end;
    if (is_used[first] != 0) ranks.all_reduce(planes(first, end), joins[first]);
  }
}

/// The steps fill the partials.
void join_and_store(Ranks& ranks, Steps& steps, const Terms& terms, const Partials& partials, const Storer& store) {
  Steps last(steps.queue(), steps.primitive());
  partials.add_results(last, store);
  const Mirror mirror(steps, partials.words(), sizeof(std::uint64_t));
  std::vector<std::uint64_t> is_used(partials.joins().size());

  Party party(ranks, steps.queue(), steps.primitive());
  party.attempt([&] {
    steps.run();
    mirror.download();
  });
  party.agree(terms);
  join(ranks, partials, mirror.words(), is_used);
  party.end([&] {
    mirror.upload();
    last.run();
  });
}

bool needs_no_order(const Survey& survey) {
  return std::ranges::equal(survey.builtin.ops, survey.fields,
                            [](Op op, Type field) { return CellCode(op).serves(field); });
}

}  // namespace

void sum_exactly_among(Ranks& ranks, QueueState& queue, const Call& call) {
  Steps steps(queue, call.primitive);
  const PartialSum sum(steps, call);
  sum.add_filling(steps, ranks.rank() == 0);
  join_and_store(ranks, steps, Terms::of({queue, call}, 1), sum, storer_of(call));
}

void submit_by_index_among(Ranks& ranks, QueueState& queue, const Call& call, const Call& indices, const Cut* rows) {
  refuse_count(queue, call);
  refuse_count(queue, indices);
  const std::size_t width = checked_width(queue, call, indices, rows);
  Steps steps(queue, call.primitive);
  const Survey survey(steps, call, &indices, true);
  if (!call.is_exact && !needs_no_order(survey)) {
    refuse(queue, call,
           "bins among ranks need an operator whose result no order changes; use up::exact_sum to add floats, or else "
           "min, max, or a built-in operator on integers, such as up::logical_or");
  }
  if (ranks.size() == 1) {
    submit_by_index(queue, call, indices, rows);
    return;
  }

  const Fold fold = Fold::of(call);
  const Partials partials(steps, survey.fields, survey.builtin.ops, call.outputs);
  add_bins(steps, indices, call.outputs / width, width, partials.filling(fold, ranks.rank() == 0), survey);
  join_and_store(ranks, steps, Terms::of({queue, call}, call.outputs, width), partials, fold.store);
}

void submit_histogram_among(Ranks& ranks, QueueState& queue, const Call& call, std::uint64_t most) {
  refuse_count(queue, call);
  if (ranks.size() == 1) {
    submit_histogram(queue, call, most);
    return;
  }
  check_sizes(queue, call, call.outputs);
  const Fold fold = counting(call, most);
  Steps steps(queue, call.primitive);
  const Partials partials(steps, std::array{Type::u64}, {}, call.outputs);
  add_histogram(steps, call, partials.filling(fold, true));
  join_and_store(ranks, steps, {.results = call.outputs}, partials, fold.store);
}

}  // namespace upsweep::detail
