// Threads draw chunks in order. A thread totals a chunk and publishes that, then scans it while it is still in the
// cache, so memory is read once. It totals its next chunk between the tiles of that scan, so reading and writing
// overlap. Where there are enough bundles of lines, threads draw whole ones instead, and publish nothing.

#include <algorithm>
#include <chrono>
#include <memory>

#include "cpu/primitives/chunk_status.hpp"
#include "cpu/primitives/primitives.hpp"
#include "cpu/trees/trees.hpp"

namespace upsweep::cpu {
namespace {

/// What the threads share. Only totals are published, never prefixes, so no chain of waits runs through the array.
/// Chunks are numbered bundle by bundle.
struct SharedTotals {
  std::uint64_t chunks;  ///< In each bundle.
  Columns totals;
  ChunkStatus* statuses;
  Tickets tickets;
};

class Scanner {
 public:
  Scanner(Accumulators& accumulators, const Plan& plan, Tree& tree, SharedTotals& shared, const Worker& worker)
      : accumulators_(accumulators),
        plan_(plan),
        tree_(tree),
        shared_(shared),
        assignment_(worker, plan.is_shared ? plan.bundles * shared.chunks : plan.batches(), shared.tickets,
                    worker.is_dealt && !plan.is_shared),
        has_company_(plan.is_shared && worker.count > 1),
        stack_(accumulators, shared.chunks, plan.width),
        start_(accumulators.start()),
        bounds_(accumulators.allocate(2 * plan.width)),
        own_total_(accumulators.allocate(plan.width)) {}

  void run() {
    for (Piece current;;) {
      // Waiting comes before drawing, so a thread never holds an unpublished chunk while it waits.
      if (current.width != 0) descend(current);
      const Clock::time_point start = has_company_ ? Clock::now() : Clock::time_point();
      const Piece next = draw();
      tree_.finish_and_take(current, next);
      if (next.width == 0) return;
      tree_.close(next, total_of(number_));
      if (plan_.is_shared) shared_.statuses[number_].publish();
      // The chunks that it will wait for were drawn before this one.
      if (has_company_) deadline_ = start + 3 * (Clock::now() - start) + std::chrono::microseconds(20);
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
    return number_ < plan_.bundles * shared_.chunks ? piece_of(number_) : Piece{};
  }

  [[nodiscard]] Piece piece_of(std::uint64_t number) const {
    return plan_.piece(number / shared_.chunks, number % shared_.chunks << plan_.chunk_height);
  }

  [[nodiscard]] Columns total_of(std::uint64_t number) const {
    return plan_.is_shared ? shared_.totals + number * plan_.width : own_total_;
  }

  void take_again(std::uint64_t number) {
    const Piece piece = piece_of(number);
    tree_.finish_and_take({}, piece);
    tree_.close(piece, own_total_);
  }

  /// Returns false, having put the total in `own_total_`, if the chunk's owner is too long about it.
  bool awaits_total(std::uint64_t number) {
    ChunkStatus& status = shared_.statuses[number];
    if (spin_until(deadline_, [&] { return status.is_published(); }) || !status.start_reading()) return true;
    take_again(number);
    status.stop_reading();
    return false;
  }

  Columns prefix_before(std::uint64_t number) {
    bool tree_is_spoilt = false;
    for (std::uint64_t known = stack_first_ + stack_.length(); known < number; ++known) {
      const bool is_published = plan_.is_shared && awaits_total(known);
      stack_.push(0, is_published ? total_of(known) : own_total_, is_published);
      tree_is_spoilt |= plan_.is_shared && !is_published;
    }
    if (tree_is_spoilt) take_again(number_);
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
  bool has_company_;
  Clock::time_point deadline_;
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
  const Effort effort(kernel, context);
  const Plan plan(kernel, context.launch, effort.threads());
  const std::uint64_t chunks = ((context.launch.outputs - 1) >> plan.chunk_height) + 1;
  const std::uint64_t published = plan.is_shared ? plan.bundles * chunks : 0;
  Arena& arena = workers.shared_arena();
  SharedTotals shared{
      chunks, Accumulators::allocate(kernel, arena, published * plan.width), arena.take<ChunkStatus>(published), {}};
  std::uninitialized_value_construct_n(shared.statuses, published);
  const std::uint64_t items = context.launch.lines.count * context.launch.outputs;
  // Shared chunks cannot be dealt, so they seldom meet the same cache twice. For a light operator, two or three of them
  // lose more by that than they gain.
  const bool are_too_few = plan.is_shared && kernel.plain_input && items < 4 * kernel.chunk();
  workers.run(effort, are_too_few ? 1 : items / kernel.chunk(), [&](const Worker& worker) {
    Accumulators accumulators(kernel, context, worker.arena, plan);
    with_tree(accumulators, plan, [&](Tree& tree) { Scanner(accumulators, plan, tree, shared, worker).run(); });
  });
}

}  // namespace upsweep::cpu
