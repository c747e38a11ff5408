// Threads draw portions of whole segments. Short ones go through a batch, and the others as lines. Then all the threads
// share the giants, as they would a few long rows.

#include <algorithm>
#include <atomic>
#include <span>

#include "cpu/primitives/primitives.hpp"
#include "cpu/primitives/reducer.hpp"
#include "cpu/primitives/scanner.hpp"
#include "cpu/segments/batcher.hpp"
#include "cpu/trees/trees.hpp"

namespace upsweep::cpu {
namespace {

/// Numbers the parts of all the giants, one giant after another.
class Numbering {
 public:
  template <class PartsOf>
  Numbering(std::span<const Piece> giants, Arena& arena, const PartsOf& parts_of)
      : firsts_(arena.make<std::uint64_t>(giants.size() + 1), giants.size() + 1) {
    for (std::size_t g = 0; g < giants.size(); ++g) firsts_[g + 1] = firsts_[g] + parts_of(giants[g]);
  }

  [[nodiscard]] std::uint64_t count() const { return firsts_.back(); }
  [[nodiscard]] std::uint64_t first_of(std::size_t giant) const { return firsts_[giant]; }
  [[nodiscard]] std::size_t giant_of(std::uint64_t part) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(firsts_, part) - firsts_.begin()) - 1;
  }

 private:
  std::span<std::uint64_t> firsts_;
};

/// What the threads of a reduce do with long segments.
class Reducing {
 public:
  using Means = Reducer;

  Reducing(const Kernel& kernel, const Plan& plan, const Portions& portions, Arena& arena)
      : plan_(plan),
        giants_(portions.giants()),
        items_(portions.all().to.place),
        spans_(giants_, arena, [&](const Piece& giant) { return spans_of(giant).count(); }),
        blocks_(giants_, arena, [&](const Piece& giant) { return spans_of(giant).blocks; }),
        totals_(Accumulators::allocate(kernel, arena, blocks_.count())),
        finished_(arena.make<std::atomic<std::uint64_t>>(giants_.size())) {}

  static void take_alone(Reducer& reducer, const Piece& line) { reducer.reduce(line); }

  void share_giants(Reducer& reducer, const Worker& /*worker*/) {
    for (std::uint64_t span = 0; (span = tickets_.draw()) < spans_.count();) {
      const std::size_t g = spans_.giant_of(span);
      reducer.reduce_span(giants_[g], spans_of(giants_[g]), span - spans_.first_of(g), totals_ + blocks_.first_of(g),
                          finished_[g]);
    }
  }

 private:
  [[nodiscard]] Spans spans_of(const Piece& giant) const { return {plan_, items_, giant.inputs}; }

  Tickets tickets_;
  const Plan& plan_;
  std::span<const Piece> giants_;
  std::uint64_t items_;
  Numbering spans_;
  Numbering blocks_;
  Columns totals_;
  std::atomic<std::uint64_t>* finished_;
};

/// The same for a scan.
class Scanning {
 public:
  using Means = Scanner;

  Scanning(const Kernel& kernel, const Plan& plan, const Portions& portions, Arena& arena)
      : plan_(plan),
        giants_(portions.giants()),
        chunks_(giants_, arena, [&](const Piece& giant) { return plan.chunks_in(giant.outputs); }),
        published_(kernel, plan, arena, chunks_.count()) {}

  void take_alone(Scanner& scanner, const Piece& line) const {
    std::uint64_t next = 0;
    scanner.run(nullptr, false, [&]() -> NumberedChunk {
      const std::uint64_t number = next++;
      if (number == plan_.chunks_in(line.outputs)) return {};
      return {plan_.piece(line, number << plan_.chunk_height), number};
    });
  }

  void share_giants(Scanner& scanner, const Worker& worker) {
    scanner.run(&published_, worker.count > 1, [&]() -> NumberedChunk {
      const std::uint64_t number = tickets_.draw();
      if (number >= chunks_.count()) return {};
      const std::size_t g = chunks_.giant_of(number);
      return {plan_.piece(giants_[g], (number - chunks_.first_of(g)) << plan_.chunk_height), number};
    });
  }

 private:
  Tickets tickets_;
  const Plan& plan_;
  std::span<const Piece> giants_;
  Numbering chunks_;
  PublishedTotals published_;
};

template <class Longs>
void run_with(const Kernel& kernel, const Context& context, Workers& workers) {
  Arena& arena = workers.shared_arena();
  Portions portions(kernel, context, arena);
  const std::uint64_t work = portions.all().work();
  if (work == 0) return;
  const Effort effort(kernel, context, work);
  const std::uint64_t pieces = work / std::min<std::uint64_t>(kernel.chunk(), kLeastPortion);
  portions.divide(effort.workers(pieces));
  const Plan plan(kernel, context, effort.threads());
  Longs longs(kernel, plan, portions, arena);
  Tickets tickets;
  workers.run(effort, pieces, [&](const Worker& worker) {
    Accumulators accumulators(kernel, context, worker.arena, plan);
    Batcher batcher(accumulators, plan, portions.all());
    with_tree(accumulators, plan, [&](Tree& tree) {
      typename Longs::Means means(accumulators, plan, tree);
      Assignment assignment(worker, portions.portions().size(), tickets, false);
      for (std::uint64_t p = 0; assignment.take(p);) {
        batcher.begin(portions.portions()[p]);
        for (Piece line; batcher.run_until_long(line);) longs.take_alone(means, line);
      }
      if (!portions.giants().empty()) longs.share_giants(means, worker);
    });
  });
}

}  // namespace

void run_segments(const Kernel& kernel, const Context& context, Workers& workers) {
  (ir::stores_each_item(kernel.kind) ? run_with<Scanning> : run_with<Reducing>)(kernel, context, workers);
}

}  // namespace upsweep::cpu
