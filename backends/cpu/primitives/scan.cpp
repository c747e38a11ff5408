// Threads share the chunks of each bundle of lines. Where there are enough bundles, they draw whole ones instead, and
// publish nothing.

#include "cpu/primitives/primitives.hpp"
#include "cpu/primitives/scanner.hpp"
#include "cpu/trees/trees.hpp"

namespace upsweep::cpu {

void run_scan(const Kernel& kernel, const Context& context, Workers& workers) {
  const Effort effort(kernel, context);
  const Plan plan(kernel, context, effort.threads());
  const std::uint64_t chunks = plan.chunks_in(context.launch.outputs);
  const PublishedTotals published(kernel, plan, workers.shared_arena(), plan.is_shared ? plan.bundles * chunks : 0);
  Tickets tickets;

  const auto scan = [&](const Worker& worker, Scanner scanner) {
    // A shared chunk waits for those before it, so one that was dealt to a late helper would slow the rest.
    Assignment assignment = plan.is_shared && worker.is_dealt && worker.are_all_prompt
                                ? Assignment::in_turns(worker, plan.bundles * chunks)
                                : Assignment(worker, plan.is_shared ? plan.bundles * chunks : plan.batches(), tickets,
                                             worker.is_dealt && !plan.is_shared);
    std::uint64_t number = 0;
    std::uint64_t drawn_end = 0;
    scanner.run(plan.is_shared ? &published : nullptr, plan.is_shared && worker.count > 1, [&]() -> NumberedChunk {
      if (++number >= drawn_end) {
        const std::uint64_t count = plan.is_shared ? 1 : plan.batch * chunks;
        if (!assignment.take(number)) return {};
        number *= count;
        drawn_end = number + count;
      }
      if (number >= plan.bundles * chunks) return {};
      return {plan.piece(plan.bundle(number / chunks), number % chunks << plan.chunk_height), number};
    });
  };
  const std::uint64_t items = context.launch.lines.count * context.launch.outputs;
  workers.run(effort, items / plan.least_share(kernel), [&](const Worker& worker) {
    Accumulators accumulators(kernel, context, worker.arena, plan);
    with_tree(accumulators, plan, [&](Tree& tree) { scan(worker, Scanner(accumulators, plan, tree)); });
  });
}

}  // namespace upsweep::cpu
