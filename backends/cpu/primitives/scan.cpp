// Threads draw chunks in order. A thread totals a chunk and publishes that, then scans it while it is still in the
// cache, so memory is read once. It totals its next chunk between the tiles of that scan, so reading and writing
// overlap. Where there are enough bundles of lines, threads draw whole ones instead, and publish nothing.

#include <algorithm>
#include <atomic>
#include <memory>
#include <thread>

#include "cpu/primitives/primitives.hpp"
#include "cpu/trees/trees.hpp"

namespace upsweep::cpu {
namespace {

/// What the threads share. Only totals are published, never prefixes, so no chain of waits runs through the array.
/// Chunks are numbered bundle by bundle.
struct SharedTotals {
  std::uint64_t chunks;  ///< In each bundle.
  Columns totals;
  std::atomic<bool>* is_published;
  Tickets tickets;
};

class Scanner {
 public:
  Scanner(Accumulators& accumulators, const Plan& plan, Tree& tree, SharedTotals& shared, Assignment assignment)
      : accumulators_(accumulators),
        plan_(plan),
        tree_(tree),
        shared_(shared),
        assignment_(assignment),
        stack_(accumulators, shared.chunks, plan.width),
        start_(accumulators.start()),
        bounds_(accumulators.allocate(2 * plan.width)),
        own_total_(accumulators.allocate(plan.width)) {}

  void run() {
    for (Piece current;;) {
      // Waiting comes before drawing, so a thread never holds an unpublished chunk while it waits.
      if (current.width != 0) descend(current);
      const Piece next = draw();
      tree_.finish_and_take(current, next);
      if (next.width == 0) return;
      tree_.close(next, total_of(number_));
      if (plan_.is_shared) shared_.is_published[number_].store(true, std::memory_order_release);
      current = next;
    }
  }

 private:
  /// Gives an empty piece when none is left.
  Piece draw() {
    if (++number_ >= drawn_end_) {
      const std::uint64_t count = plan_.is_shared ? 1 : plan_.batch * shared_.chunks;
      if (!assignment_.take(number_)) return {};
      number_ *= count;
      drawn_end_ = number_ + count;
    }
    const std::uint64_t bundle = number_ / shared_.chunks;
    return bundle < plan_.bundles ? plan_.piece(bundle, number_ % shared_.chunks << plan_.chunk_height) : Piece{};
  }

  [[nodiscard]] Columns total_of(std::uint64_t number) const {
    return plan_.is_shared ? shared_.totals + number * plan_.width : own_total_;
  }

  void wait_for(std::uint64_t number) const {
    constexpr int kSpinsBeforeYielding = 2000;
    for (int spins = 0; !shared_.is_published[number].load(std::memory_order_acquire);) {
      if (spins == kSpinsBeforeYielding) {
        std::this_thread::yield();
      } else {
        ++spins;
      }
    }
  }

  Columns prefix_before(std::uint64_t number) {
    for (std::uint64_t known = stack_first_ + stack_.length(); known < number; ++known) {
      if (plan_.is_shared) wait_for(known);
      stack_.push(0, total_of(known), plan_.is_shared);
    }
    return stack_.fold(start_, accumulators_.has_start());
  }

  void descend(const Piece& piece) {
    const bool has_first = accumulators_.has_start() || piece.position != 0;
    if (piece.position == 0 && !plan_.is_whole(piece)) {
      tree_.descend(piece, start_, has_first);
      return;
    }
    if (const std::uint64_t first = number_ - (piece.position >> plan_.chunk_height); first != stack_first_) {
      stack_first_ = first;
      stack_.clear(piece.width);
    }
    accumulators_.copy(prefix_before(number_), bounds_, piece.width);
    if (plan_.is_whole(piece)) accumulators_.copy(prefix_before(number_ + 1), bounds_ + piece.width, piece.width);
    tree_.descend(piece, bounds_, has_first);
  }

  Accumulators& accumulators_;
  const Plan& plan_;
  Tree& tree_;
  SharedTotals& shared_;
  Assignment assignment_;
  TotalStack stack_;  // its items are the chunks from stack_first_ on
  Columns start_;
  Columns bounds_;
  Columns own_total_;
  std::uint64_t stack_first_ = UINT64_MAX;
  std::uint64_t number_ = 0;  // of the chunk that was drawn last
  std::uint64_t drawn_end_ = 0;
};

}  // namespace

void run_scan(const Kernel& kernel, const Context& context, Workers& workers) {
  const Plan plan(kernel, context.launch);
  const std::uint64_t chunks = ((context.launch.outputs - 1) >> plan.chunk_height) + 1;
  const std::uint64_t published = plan.is_shared ? plan.bundles * chunks : 0;
  Arena& arena = workers.shared_arena();
  SharedTotals shared{chunks,
                      Accumulators::allocate(kernel, arena, published * plan.width),
                      arena.take<std::atomic<bool>>(published),
                      {}};
  std::uninitialized_value_construct_n(shared.is_published, published);
  const std::uint64_t items = context.launch.lines.count * context.launch.outputs;
  // Shared chunks cannot be dealt, so they seldom meet the same cache twice. For a light operator, two or three of them
  // lose more by that than they gain.
  const bool are_too_few = plan.is_shared && kernel.plain_input && items < 4 * kernel.chunk();
  const Effort effort = effort_of(kernel, context, items, are_too_few ? 1 : items / kernel.chunk());
  workers.run(effort.workers, [&](const Worker& worker) {
    Accumulators accumulators(kernel, context, worker.arena, plan);
    const Assignment assignment(worker, plan.is_shared ? published : plan.batches(), shared.tickets,
                                effort.is_dealt && !plan.is_shared);
    with_tree(accumulators, plan, [&](Tree& tree) { Scanner(accumulators, plan, tree, shared, assignment).run(); });
  });
}

}  // namespace upsweep::cpu
