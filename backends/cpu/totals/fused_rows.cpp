// Each thread takes a batch of rows through all the stages, while it is in the cache.

#include <algorithm>
#include <span>

#include "cpu/interpreter/tiles.hpp"
#include "cpu/primitives/primitives.hpp"
#include "cpu/primitives/reducer.hpp"
#include "cpu/totals/batch.hpp"
#include "cpu/trees/trees.hpp"

namespace upsweep::cpu {
namespace {

/// With fewer, the stages' own starts and ends would count.
constexpr std::uint64_t kFewestBatchItems = 2048;
constexpr std::size_t kTile = 1024;
/// Short tiles spread the prefetches and the streaming stores evenly.
constexpr std::size_t kColdTile = 256;
/// One thread takes a row this long about as quickly as several would.
constexpr std::uint64_t kLoneRow = 1 << 15;
constexpr std::uint64_t kLongestRow = 1 << 20;

bool maps_items(const Kernel& stage) { return !ir::loads(stage.kind) && stage.program.layout == ir::Layout::rows; }

/// One thread's way through the stages. Each has its means on the stack, so this is a chain from the last to the first.
struct Stage {
  const Stage* earlier;
  const Kernel& kernel;
  const Context& context;
  std::uint64_t piece;  ///< The most items, or for a reduce rows, that it takes at once.
  Reducer* reducer = nullptr;
  Frame* frame = nullptr;

  void run(RowBatch& batch, std::uint64_t first, std::uint64_t end) const {  // NOLINT(misc-no-recursion)
    if (earlier != nullptr) earlier->run(batch, first, end);
    const backend::Launch& launch = context.launch;
    if (reducer != nullptr) {
      for_each_tile(first, end, piece, [&](std::uint64_t row, std::size_t count) {
        reducer->reduce({row, count, 0, row * launch.inputs, launch.inputs, 1});
      });
      return;
    }
    for_each_tile(first * launch.outputs, end * launch.outputs, piece, [&](std::uint64_t item, std::size_t count) {
      if (context.is_cold) frame->prefetch(item + (end - first) * launch.outputs, count);
      if (maps_items(kernel)) batch.spread(kernel, item, count);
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
      if (maps_items(kernel)) prefetcher_ = std::min(prefetcher_, s);
      if (!ir::combines(kernel.kind)) continue;
      const Plan plan(kernel, context, 1);
      if (plan.method != Plan::Method::flat) width = std::max<std::uint64_t>(width, plan.width);
      if (plan.method == Plan::Method::lanes) idle_bytes_ = kLaneVectorBytes;
    }
    height_ = std::min((kFewestBatchItems / rows_.length / width + 1) * width, rows_.count);
    tile_ = std::min<std::uint64_t>(context.is_cold ? kColdTile : kTile, height_ * rows_.length);
    if (prefetcher_ == SIZE_MAX) prefetcher_ = 0;
  }

  [[nodiscard]] std::uint64_t batches() const { return (rows_.count + height_ - 1) / height_; }

  void run(const Worker& worker, Tickets& tickets) const {
    RowBatch batch(last_, context_.launch, worker.arena, height_, tile_, idle_bytes_);
    with_stages(worker, batch, 0, nullptr, [&](const Stage& stages) {
      // Long stretches suit the processor's prefetcher; many of them balance the load.
      const std::uint64_t stretch = worker.is_dealt ? 1 : std::clamp<std::uint64_t>(batches() / 256, 1, 64);
      Assignment assignment(worker, (batches() + stretch - 1) / stretch, tickets, worker.is_dealt);
      for (std::uint64_t drawn = 0; assignment.take(drawn);) {
        const std::uint64_t end = std::min((drawn + 1) * stretch * height_, rows_.count);
        for_each_tile(drawn * stretch * height_, end, height_, [&](std::uint64_t row, std::size_t count) {
          batch.start_at(row);
          stages.run(batch, row, row + count);
        });
      }
    });
  }

 private:
  // NOLINTBEGIN(misc-no-recursion)
  template <class Use>
  void with_stages(const Worker& worker, const RowBatch& batch, std::size_t number, const Stage* earlier,
                   const Use& use) const {
    if (number == last_.stages()) {
      use(*earlier);
      return;
    }
    const Kernel& kernel = last_.stage(number);
    backend::Launch launch = context_.launch;
    launch.buffers = batch.buffers();
    launch.outputs = maps_items(kernel) ? rows_.length : 1;
    const Context context{launch, context_.is_cold && number == prefetcher_,
                          &kernel == &last_ && maps_items(kernel) ? context_.streaming : nullptr,
                          kernel.promotion.code(), worker.count == 1};
    const auto go_on = [&](const Stage& stage) { with_stages(worker, batch, number + 1, &stage, use); };
    if (ir::combines(kernel.kind)) {
      const Plan plan(kernel, context, 1);
      Accumulators accumulators(kernel, context, worker.arena, plan);
      with_tree(accumulators, plan, [&](Tree& tree) {
        Reducer reducer(accumulators, plan, tree);
        go_on({earlier, kernel, context, plan.width, &reducer});
      });
    } else {
      const std::size_t tile = std::min(kernel.tile, tile_);
      Frame frame(kernel.store, context.native.store, context, worker.arena, tile, tile_);
      go_on({earlier, kernel, context, context.native.store != nullptr ? tile_ : tile, nullptr, &frame});
    }
  }
  // NOLINTEND(misc-no-recursion)

  const Kernel& last_;
  const Context& context_;
  const backend::Lines& rows_;
  std::uint64_t height_;  // of a batch
  std::size_t tile_;
  std::size_t idle_bytes_ = 0;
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
