#include "cpu/primitives/reducer.hpp"

#include <algorithm>
#include <bit>

namespace upsweep::cpu {
namespace {

/// Enough to balance the load, and few enough that folding their totals takes no time.
constexpr unsigned kMostSpansLog2 = 9;

/// Calls `visit(height, block)` for the blocks of the last span.
template <class Visit>
void for_each_last_block(const Spans& spans, const Visit& visit) {
  std::uint64_t block = spans.whole;
  for (std::uint64_t left = spans.rest; left != 0; left -= std::bit_floor(left))
    visit(static_cast<unsigned>(std::bit_width(left) - 1), block++);
}

}  // namespace

Spans::Spans(const Plan& plan, std::uint64_t items, std::uint64_t length, unsigned dealt_among)
    : height(dealt_among > 1 && plan.bundles == 1
                 ? even_height(length, dealt_among, plan.chunk_height)
                 : std::max(plan.chunk_height, static_cast<unsigned>(std::bit_width(items >> kMostSpansLog2)))),
      whole(length >> height),
      rest(length - (whole << height)),
      blocks(whole + static_cast<unsigned>(std::popcount(rest))) {}

Reducer::Reducer(Accumulators& accumulators, const Plan& plan, Tree& tree)
    : accumulators_(accumulators), plan_(plan), tree_(tree), stack_(accumulators, plan.launch.inputs, plan.width) {}

void Reducer::reduce(const Piece& bundle) {
  if (tree_.reduce_alone(plan_.piece(bundle, 0))) return;
  total(bundle, 0, bundle.inputs);
  store(bundle);
}

void Reducer::reduce_span(const Piece& bundle, const Spans& spans, std::uint64_t span, Columns blocks,
                          std::atomic<std::uint64_t>& finished) {
  total(bundle, span << spans.height, std::min((span + 1) << spans.height, bundle.inputs));
  const auto publish = [&](unsigned height, std::uint64_t block) {
    accumulators_.copy(stack_.block(height), blocks + block * plan_.width, bundle.width);
  };
  if (span < spans.whole) {
    publish(spans.height, span);
  } else {
    for_each_last_block(spans, publish);
  }
  if (finished.fetch_add(1, std::memory_order_acq_rel) != spans.whole) return;

  const auto push = [&](unsigned height, std::uint64_t block) {
    stack_.push(height, blocks + block * plan_.width, true);
  };
  stack_.clear(bundle.width);
  for (std::uint64_t whole = 0; whole < spans.whole; ++whole) push(spans.height, whole);
  for_each_last_block(spans, push);
  store(bundle);
}

void Reducer::total(const Piece& bundle, std::uint64_t first, std::uint64_t end) {
  stack_.clear(bundle.width);
  tree_.append(stack_, plan_.piece(bundle, first));
  while ((first += plan_.chunk()) < end) tree_.append(stack_, plan_.piece(bundle, first));
}

void Reducer::store(const Piece& bundle) {
  const bool has_init = accumulators_.kernel().seed == ir::Seed::init;
  accumulators_.store(bundle.line, bundle.width, stack_.fold(accumulators_.seed(), has_init));
}

}  // namespace upsweep::cpu
