// Threads total aligned spans of the input. Whichever finishes last folds those totals and stores the result.

#include <algorithm>
#include <atomic>
#include <bit>

#include "cpu/chunk.hpp"
#include "cpu/primitives.hpp"

namespace upsweep::cpu {
namespace {

/// Enough to balance the load, and few enough that folding their totals takes no time.
constexpr unsigned kMostSpansLog2 = 9;

class SpanReducer {
 public:
  SpanReducer(Accumulators& accumulators, std::uint64_t inputs)
      : accumulators_(accumulators), tree_(accumulators, inputs), total_(accumulators.allocate(1)) {}

  /// Appends the items from `first`, the start of a chunk, to `end`.
  void append(Carry& carry, std::uint64_t first, std::uint64_t end) {
    const Kernel& kernel = accumulators_.kernel();
    for (; first < end; first += kernel.chunk()) {
      const std::size_t count = std::min<std::uint64_t>(kernel.chunk(), end - first);
      tree_.add_chunk(first, count);
      tree_.close(count, total_);
      if (count == kernel.chunk()) {
        carry.push(kernel.chunk_height, total_);
      } else {
        tree_.push_remainder(carry, count);
      }
    }
  }

 private:
  Accumulators& accumulators_;
  ChunkTree tree_;
  Columns total_;
};

}  // namespace

void run_reduce(const Kernel& kernel, const Call& call, Team& team) {
  const std::uint64_t inputs = call.launch.inputs;
  const auto span_height =
      std::max(kernel.chunk_height, static_cast<unsigned>(std::bit_width(inputs >> kMostSpansLog2)));
  const std::uint64_t span = std::uint64_t{1} << span_height;
  const std::uint64_t whole_spans = inputs / span;

  // The span after the whole ones may be short or empty. It leaves one block for each binary digit of its length.
  Arena& shared = team.shared_arena();
  const Columns span_totals = Accumulators::allocate(kernel, shared, whole_spans);
  const Columns last_blocks = Accumulators::allocate(kernel, shared, span_height);
  const auto for_each_last_block = [&](const auto& visit) {
    for (unsigned height = span_height; height-- > 0;) {
      if ((inputs >> height & 1) != 0) visit(height);
    }
  };

  Tickets tickets;
  std::atomic<std::uint64_t> finished = 0;
  team.run(whole_spans / 2, [&](Arena& arena) {
    Accumulators accumulators(kernel, call, arena);
    SpanReducer reducer(accumulators, inputs);
    Carry carry(accumulators, inputs);
    const Columns seed = accumulators.seed();
    const Columns result = accumulators.allocate(1);

    for (std::uint64_t s = 0; (s = tickets.draw()) <= whole_spans;) {
      carry.clear();
      reducer.append(carry, s * span, std::min((s + 1) * span, inputs));
      if (s < whole_spans) {
        accumulators.copy(carry.block(span_height), span_totals + s);
      } else {
        for_each_last_block([&](unsigned height) { accumulators.copy(carry.block(height), last_blocks + height); });
      }
      if (finished.fetch_add(1, std::memory_order_acq_rel) != whole_spans) continue;

      carry.clear();
      for (std::uint64_t whole = 0; whole < whole_spans; ++whole) carry.push(span_height, span_totals + whole);
      for_each_last_block([&](unsigned height) { carry.push(height, last_blocks + height); });
      carry.fold(seed, kernel.seed == ir::Seed::init, result);
      accumulators.store(0, 1, result);
    }
  });
}

}  // namespace upsweep::cpu
