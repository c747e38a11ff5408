// Threads total aligned spans of a bundle of lines. Whichever finishes the bundle folds those totals and stores the
// results. Where there are enough bundles, threads draw whole ones instead.

#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>

#include "cpu/primitives/primitives.hpp"
#include "cpu/trees/trees.hpp"

namespace upsweep::cpu {
namespace {

/// Enough to balance the load, and few enough that folding their totals takes no time.
constexpr unsigned kMostSpansLog2 = 9;

/// What the threads share. Each bundle leaves a block for each whole span. The span after those may be short or empty,
/// and leaves one for each binary digit of its length.
struct SharedTotals {
  SharedTotals(const Kernel& kernel, const Plan& plan, Arena& arena)
      : span_height(std::max(plan.chunk_height, static_cast<unsigned>(std::bit_width(
                                                    plan.bundles * plan.launch.inputs >> kMostSpansLog2)))),
        whole_spans(plan.launch.inputs >> span_height),
        rest(plan.launch.inputs - (whole_spans << span_height)),
        blocks(whole_spans + static_cast<unsigned>(std::popcount(rest))) {
    if (!plan.is_shared) return;
    totals = Accumulators::allocate(kernel, arena, plan.bundles * blocks * plan.width);
    finished = arena.take<std::atomic<std::uint64_t>>(plan.bundles);
    std::uninitialized_value_construct_n(finished, plan.bundles);
  }

  /// Calls `visit(height, block)` for the blocks of the last span.
  template <class Visit>
  void for_each_last_block(const Visit& visit) const {
    std::uint64_t block = whole_spans;
    for (std::uint64_t left = rest; left != 0; left -= std::bit_floor(left))
      visit(static_cast<unsigned>(std::bit_width(left) - 1), block++);
  }

  unsigned span_height;
  std::uint64_t whole_spans;
  std::uint64_t rest;
  std::uint64_t blocks;
  Columns totals;
  std::atomic<std::uint64_t>* finished = nullptr;  ///< How many spans of each bundle.
  Tickets tickets;
};

class Reducer {
 public:
  Reducer(Accumulators& accumulators, const Plan& plan, Tree& tree, SharedTotals& shared)
      : accumulators_(accumulators),
        plan_(plan),
        tree_(tree),
        shared_(shared),
        stack_(accumulators, plan.launch.inputs, plan.width) {}

  void run(const Worker& worker) {
    if (plan_.is_shared) {
      const std::uint64_t spans = shared_.whole_spans + 1;
      Assignment assignment(worker, plan_.bundles * spans, shared_.tickets, worker.is_dealt);
      for (std::uint64_t s = 0; assignment.take(s);) reduce_span(s / spans, s % spans);
      return;
    }
    Assignment assignment(worker, plan_.batches(), shared_.tickets, worker.is_dealt);
    for (std::uint64_t batch = 0; assignment.take(batch);) {
      const std::uint64_t first = batch * plan_.batch;
      for (std::uint64_t bundle = first; bundle < std::min(first + plan_.batch, plan_.bundles); ++bundle) {
        if (!tree_.reduce_alone(plan_.piece(bundle, 0))) store(total(bundle, 0, plan_.launch.inputs));
      }
    }
  }

 private:
  /// Leaves the positions from `first` to `end` on the stack, and returns their last piece.
  Piece total(std::uint64_t bundle, std::uint64_t first, std::uint64_t end) {
    Piece piece = plan_.piece(bundle, first);
    stack_.clear(piece.width);
    tree_.append(stack_, piece);
    while ((first += plan_.chunk()) < end) tree_.append(stack_, piece = plan_.piece(bundle, first));
    return piece;
  }

  void store(const Piece& piece) {
    const bool has_init = accumulators_.kernel().seed == ir::Seed::init;
    accumulators_.store(piece.line, piece.width, stack_.fold(accumulators_.seed(), has_init));
  }

  void reduce_span(std::uint64_t bundle, std::uint64_t span) {
    const unsigned height = shared_.span_height;
    const Piece piece = total(bundle, span << height, std::min((span + 1) << height, plan_.launch.inputs));
    const auto slot = [&](std::uint64_t block) {
      return shared_.totals + (bundle * shared_.blocks + block) * plan_.width;
    };
    const auto publish = [&](unsigned h, std::uint64_t block) {
      accumulators_.copy(stack_.block(h), slot(block), piece.width);
    };
    if (span < shared_.whole_spans) {
      publish(height, span);
    } else {
      shared_.for_each_last_block(publish);
    }
    if (shared_.finished[bundle].fetch_add(1, std::memory_order_acq_rel) != shared_.whole_spans) return;

    const auto push = [&](unsigned h, std::uint64_t block) { stack_.push(h, slot(block), true); };
    stack_.clear(piece.width);
    for (std::uint64_t whole = 0; whole < shared_.whole_spans; ++whole) push(height, whole);
    shared_.for_each_last_block(push);
    store(piece);
  }

  Accumulators& accumulators_;
  const Plan& plan_;
  Tree& tree_;
  SharedTotals& shared_;
  TotalStack stack_;
};

}  // namespace

void run_reduce(const Kernel& kernel, const Context& context, Workers& workers) {
  const Effort effort(kernel, context);
  const Plan plan(kernel, context.launch, effort.threads());
  SharedTotals shared(kernel, plan, workers.shared_arena());
  const std::uint64_t items = context.launch.lines.count * std::max<std::uint64_t>(context.launch.inputs, 1);
  workers.run(effort, items / kernel.chunk(), [&](const Worker& worker) {
    Accumulators accumulators(kernel, context, worker.arena, plan);
    with_tree(accumulators, plan, [&](Tree& tree) { Reducer(accumulators, plan, tree, shared).run(worker); });
  });
}

}  // namespace upsweep::cpu
