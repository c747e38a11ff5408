// Each thread takes a batch of rows through all the stages, while it is in the cache.

#include <algorithm>
#include <span>

#include "cpu/interpreter/tiles.hpp"
#include "cpu/primitives/primitives.hpp"
#include "cpu/primitives/reducer.hpp"
#include "cpu/trees/trees.hpp"

namespace upsweep::cpu {
namespace {

/// With fewer, the stages' own starts and ends would count.
constexpr std::uint64_t kFewestBatchItems = 2048;
/// One thread takes a row this long about as quickly as several would.
constexpr std::uint64_t kLoneRow = 1 << 15;
constexpr std::uint64_t kLongestRow = 1 << 20;

/// One thread's way through the stages. Each has its means on the stack, so this is a chain from the last to the first.
struct Stage {
  const Stage* earlier;
  const backend::Lines& rows;
  std::uint64_t piece;  ///< The most items, or for a reduce rows, that it takes at once.
  Reducer* reducer = nullptr;
  Frame* frame = nullptr;
  std::uint64_t items_in_row = 0;  ///< Of a map.
  bool prefetches = false;

  void run(std::uint64_t first, std::uint64_t end) const {  // NOLINT(misc-no-recursion)
    if (earlier != nullptr) earlier->run(first, end);
    if (reducer != nullptr) {
      for_each_tile(first, end, piece, [&](std::uint64_t row, std::size_t count) {
        reducer->reduce({row, count, 0, row * rows.length, rows.length, 1});
      });
      return;
    }
    for_each_tile(first * items_in_row, end * items_in_row, piece, [&](std::uint64_t item, std::size_t count) {
      if (prefetches) frame->prefetch(item + (end - first) * items_in_row, count);
      frame->run(item, count);
    });
  }
};

class Work {
 public:
  Work(const Kernel& last, const Context& context) : last_(last), context_(context), rows_(context.launch.lines) {
    std::uint64_t width = 1;
    for (std::size_t s = 0; s < last.stages(); ++s) {
      const Kernel& kernel = last.stage(s);
      if (ir::combines(kernel.kind)) {
        const Plan plan(kernel, context, 1);
        width = std::max<std::uint64_t>(width, plan.width);
        has_lanes_ |= plan.method == Plan::Method::lanes;
      } else if (kernel.program.layout == ir::Layout::rows) {
        prefetcher_ = std::min(prefetcher_, s);
      }
    }
    batch_ = std::min((kFewestBatchItems / rows_.length / width + 1) * width, rows_.count);
    if (prefetcher_ == SIZE_MAX) prefetcher_ = 0;
  }

  [[nodiscard]] std::uint64_t batches() const { return (rows_.count + batch_ - 1) / batch_; }

  void run(const Worker& worker, Tickets& tickets) const {
    const std::size_t slots = last_.program.slots.size();
    const std::span buffers(worker.arena.make<backend::Binding>(slots), slots);
    std::ranges::copy(context_.launch.buffers, buffers.begin());
    auto** const memories = worker.arena.take<std::byte*>(last_.passages.size());
    for (std::size_t p = 0; const Passage& passage : last_.passages)
      memories[p++] = worker.arena.take<std::byte>(room_for(passage));

    with_stages(worker, buffers, 0, nullptr, [&](const Stage& stages) {
      // Long stretches suit the processor's prefetcher; many of them balance the load.
      const std::uint64_t stretch = worker.is_dealt ? 1 : std::clamp<std::uint64_t>(batches() / 256, 1, 64);
      Assignment assignment(worker, (batches() + stretch - 1) / stretch, tickets, worker.is_dealt);
      for (std::uint64_t drawn = 0; assignment.take(drawn);) {
        const std::uint64_t end = std::min((drawn + 1) * stretch * batch_, rows_.count);
        for_each_tile(drawn * stretch * batch_, end, batch_, [&](std::uint64_t row, std::size_t count) {
          for (std::size_t p = 0; const Passage& passage : last_.passages) {
            buffers[passage.slot] = moved_binding(memories[p++], row * bytes_in_row(passage),
                                                  passage.is_per_row ? rows_.count : (row + count) * rows_.length);
          }
          stages.run(row, row + count);
        });
      }
    });
  }

 private:
  [[nodiscard]] std::uint64_t bytes_in_row(const Passage& passage) const {
    return (passage.is_per_row ? 1 : rows_.length) * last_.program.slots[passage.slot].item_bytes;
  }

  [[nodiscard]] std::uint64_t room_for(const Passage& passage) const {
    const std::size_t item_bytes = last_.program.slots[passage.slot].item_bytes;
    const std::uint64_t idle_lanes = passage.is_per_row || !has_lanes_ ? 0 : kLaneVectorBytes / item_bytes;
    return (batch_ + idle_lanes) * bytes_in_row(passage) + kLaneVectorBytes;
  }

  template <class Use>
  // NOLINTNEXTLINE(misc-no-recursion)
  void with_stages(const Worker& worker, std::span<const backend::Binding> buffers, std::size_t number,
                   const Stage* earlier, const Use& use) const {
    if (number == last_.stages()) {
      use(*earlier);
      return;
    }
    const Kernel& kernel = last_.stage(number);
    const bool is_reduce = ir::combines(kernel.kind);
    backend::Launch launch = context_.launch;
    launch.buffers = buffers;
    launch.outputs = !is_reduce && kernel.program.layout == ir::Layout::rows ? rows_.length : 1;
    const bool prefetches = context_.is_cold && number == prefetcher_;
    const Context context{launch, prefetches, &kernel == &last_ ? context_.streaming : nullptr, kernel.promotion.code(),
                          worker.count == 1};
    const auto go_on = [&](const Stage& stage) {
      with_stages(worker, buffers, number + 1, &stage, use);
    };  // NOLINT(misc-no-recursion)
    if (is_reduce) {
      const Plan plan(kernel, context, 1);
      Accumulators accumulators(kernel, context, worker.arena, plan);
      with_tree(accumulators, plan, [&](Tree& tree) {  // NOLINT(misc-no-recursion)
        Reducer reducer(accumulators, plan, tree);
        go_on({earlier, rows_, plan.width, &reducer});
      });
      return;
    }
    // Short tiles spread the prefetches and the streaming stores evenly.
    const std::uint64_t tile = std::min<std::uint64_t>(
        prefetches || context.streaming != nullptr ? std::min<std::size_t>(kernel.tile, 256) : kernel.tile,
        batch_ * launch.outputs);
    Frame frame(kernel.store, context.native.store, context, worker.arena, tile);
    go_on({earlier, rows_, tile, nullptr, &frame, launch.outputs, prefetches});
  }

  const Kernel& last_;
  const Context& context_;
  const backend::Lines& rows_;
  std::uint64_t batch_;
  bool has_lanes_ = false;             // whose vectors may read past the rows of a batch
  std::size_t prefetcher_ = SIZE_MAX;  // the stage that has the time for it
};

}  // namespace

bool suits_fused_rows(const backend::Lines& rows) {
  if (rows.length <= kLoneRow) return true;
  Cores cores;
  cores.find();
  return rows.length <= kLongestRow &&
         (rows.count % cores.threads() == 0 || rows.count >= std::uint64_t{4} * cores.threads());
}

void run_fused_rows(const Kernel& kernel, const Context& context, Workers& workers) {
  const Work work(kernel, context);
  const Effort effort(kernel, context, context.launch.lines.count * context.launch.lines.length);
  Tickets tickets;
  workers.run(effort, work.batches(), [&](const Worker& worker) { work.run(worker, tickets); });
}

}  // namespace upsweep::cpu
