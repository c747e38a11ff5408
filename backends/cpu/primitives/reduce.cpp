// Threads total aligned spans of a bundle of lines. Whichever finishes the bundle folds those totals and stores the
// results. Where there are enough bundles, threads draw whole ones instead.

#include <algorithm>
#include <atomic>

#include "cpu/primitives/primitives.hpp"
#include "cpu/primitives/reducer.hpp"
#include "cpu/trees/trees.hpp"

namespace upsweep::cpu {

void run_reduce(const Kernel& kernel, const Context& context, Workers& workers) {
  const Effort effort(kernel, context);
  const Plan plan(kernel, context, effort.threads());
  const Spans spans(plan, plan.bundles * context.launch.inputs, context.launch.inputs,
                    effort.is_dealt(effort.threads()) ? effort.threads() : 0);
  const std::uint64_t room = spans.blocks * plan.width;
  Arena& arena = workers.shared_arena();
  const Columns blocks = plan.is_shared ? Accumulators::allocate(kernel, arena, plan.bundles * room) : Columns{};
  auto* const finished = plan.is_shared ? arena.make<std::atomic<std::uint64_t>>(plan.bundles) : nullptr;
  Tickets tickets;

  const auto reduce = [&](const Worker& worker, Reducer reducer) {
    Assignment assignment(worker, plan.is_shared ? plan.bundles * spans.count() : plan.batches(), tickets,
                          worker.is_dealt);
    for (std::uint64_t drawn = 0; assignment.take(drawn);) {
      if (plan.is_shared) {
        const std::uint64_t b = drawn / spans.count();
        reducer.reduce_span(plan.bundle(b), spans, drawn % spans.count(), blocks + b * room, finished[b]);
        continue;
      }
      for (std::uint64_t b = drawn * plan.batch; b < std::min((drawn + 1) * plan.batch, plan.bundles); ++b)
        reducer.reduce(plan.bundle(b));
    }
  };
  const std::uint64_t items = context.launch.lines.count * std::max<std::uint64_t>(context.launch.inputs, 1);
  workers.run(effort, items / plan.least_share(kernel), [&](const Worker& worker) {
    Accumulators accumulators(kernel, context, worker.arena, plan);
    with_tree(accumulators, plan, [&](Tree& tree) { reduce(worker, Reducer(accumulators, plan, tree)); });
  });
}

}  // namespace upsweep::cpu
