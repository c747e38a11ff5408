#include "cpu/threads/effort.hpp"

#include <algorithm>

#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {
namespace {

// In nanoseconds.
constexpr double kStreamByte = 0.012;
constexpr double kVectorByte = 0.003;
constexpr double kScalarStep = 0.7;
constexpr double kLoop = 5;
constexpr double kBriefWork = 200'000;
constexpr double kLongestDealtShare = 200'000;
/// To start and join a crew whose helpers are awake.
constexpr double kCrew = 500;
constexpr double kCrewThread = 300;

constexpr double kInterpreterSlowdown = 4;

thread_local constinit Cores latest_cores;

/// Whether it pays to share the work among `workers`, of the `threads` that there are.
bool pays(double nanoseconds, unsigned workers, unsigned threads) {
  return nanoseconds - nanoseconds / workers >= 1.5 * (kCrew + kCrewThread * threads);
}

/// Of putting one item in its place, beside its functions.
double ordering_cost(const Kernel& kernel) {
  switch (kernel.kind) {
    case ir::Kind::sort:
      return kernel.ordering.has_key() ? 5 : 30;
    case ir::Kind::merge:
      return 2;
    case ir::Kind::top_k:
    case ir::Kind::partition:
    case ir::Kind::histogram:
      return 0.7;
    case ir::Kind::map:
    case ir::Kind::reduce:
    case ir::Kind::inclusive_scan:
    case ir::Kind::exclusive_scan:
      break;
  }
  return has_segments(kernel) ? 0.4 : 0;
}

std::uint64_t work_of(const Kernel& kernel, const backend::Launch& launch) {
  if (ir::orders(kernel.kind)) return items_of(kernel, launch);
  return launch.lines.count * (ir::stores_each_item(kernel.kind) ? launch.outputs : launch.inputs + 1);
}

}  // namespace

Cost cost_of(const Kernel& kernel) {
  const bool is_reduce = !ir::stores_each_item(kernel.kind);
  Cost cost;
  double vector = 0;
  double loops = 0;
  double rest = kStreamByte * static_cast<double>(kernel.input_bytes + (is_reduce ? 0 : kernel.output_bytes));
  const auto add = [&](const Routine& routine, double times) {
    for (const Routine::Step& step : routine.varying) {
      if (step.node.op == ir::Op::loop) loops += times * kLoop;
      if (is_scalar(step)) {
        rest += times * (step.node.op == ir::Op::loop ? kLoop : kScalarStep);
      } else if (!step.reads_stream() && step.action != Routine::Action::write_stream) {
        vector += times * kVectorByte * static_cast<double>(step.moves.item_bytes);
      }
    }
  };
  add(kernel.any_order ? kernel.flat_load : kernel.load, is_reduce ? 1 : 2);
  if (!kernel.is_flat()) add(kernel.combine, is_reduce ? 1 : 3);
  if (!is_reduce) add(kernel.store, 1);
  add(kernel.order, 2);
  rest += ordering_cost(kernel);
  cost.native = rest + vector;
  cost.is_even = loops == 0;
  cost.turn = cost.native - loops;
  cost.interpreted = rest + vector * (kernel.promotion.is_possible ? kInterpreterSlowdown : 1);
  return cost;
}

Effort::Effort(const Kernel& kernel, const Context& context)
    : Effort(kernel, context, work_of(kernel, context.launch)) {}

Effort::Effort(const Kernel& kernel, const Context& context, std::uint64_t items)
    : cores_(latest_cores),
      items_(items),
      nanoseconds_(static_cast<double>(items) *
                   (&context.native == &kNoNativeCode ? kernel.cost.interpreted : kernel.cost.native)),
      is_even_(kernel.cost.is_even) {
  // Asking the system would slow a call that is too brief for the cores that the last one had.
  if (const unsigned last = std::max(cores_.threads(), 2U); !pays(nanoseconds_, last, last)) return;
  if (is_even_ && nanoseconds_ < kBriefWork) {
    cores_.refresh();
  } else {
    cores_.find();
  }
  threads_ = cores_.threads();
}

unsigned Effort::workers(std::uint64_t pieces) const {
  const auto most = static_cast<unsigned>(std::clamp<std::uint64_t>(pieces, 1, threads_));
  return pays(nanoseconds_, most, threads_) ? most : 1;
}

bool Effort::is_dealt(unsigned workers) const { return is_even_ && nanoseconds_ < kLongestDealtShare * workers; }

std::optional<Duration> Effort::time() const {
  if (!is_even_) return std::nullopt;
  return Duration(static_cast<Duration::rep>(nanoseconds_));
}

}  // namespace upsweep::cpu
