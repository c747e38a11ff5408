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
constexpr double kLongestDealtShare = 200'000;
/// To start and join a parallel region whose threads are awake.
constexpr double kRegion = 500;
constexpr double kRegionThread = 300;

constexpr double kInterpreterSlowdown = 4;

}  // namespace

Cost cost_of(const Kernel& kernel) {
  const bool is_reduce = !ir::stores_each_item(kernel.kind);
  Cost cost;
  double vector = 0;
  double rest = kStreamByte * static_cast<double>(kernel.input_bytes + (is_reduce ? 0 : kernel.output_bytes));
  const auto add = [&](const Routine& routine, double times) {
    for (const Routine::Step& step : routine.varying) {
      if (step.node.op == ir::Op::loop) cost.is_even = false;
      if (is_scalar(step)) {
        rest += times * (step.node.op == ir::Op::loop ? kLoop : kScalarStep);
      } else if (!step.reads_stream() && step.action != Routine::Action::write_stream) {
        vector += times * kVectorByte * static_cast<double>(step.moves.item_bytes);
      }
    }
  };
  if (kernel.wide_sum == nullptr) add(kernel.load, is_reduce ? 1 : 2);
  add(kernel.combine, is_reduce ? 1 : 3);
  if (!is_reduce) add(kernel.store, 1);
  cost.native = rest + vector;
  cost.interpreted = rest + vector * (kernel.promotion.is_possible ? kInterpreterSlowdown : 1);
  return cost;
}

Effort effort_of(const Kernel& kernel, const Context& context, std::uint64_t items, std::uint64_t pieces) {
  const double time =
      static_cast<double>(items) * (&context.native == &kNoNativeCode ? kernel.cost.interpreted : kernel.cost.native);
  if (pieces <= 1 || time < 2 * kRegion) return {1, true};
  const unsigned threads = Workers::available_threads();
  const auto workers = static_cast<unsigned>(std::min<std::uint64_t>(pieces, threads));
  const double share = time / workers;
  if (time - share < 1.5 * (kRegion + kRegionThread * threads)) return {1, true};
  return {workers, kernel.cost.is_even && share < kLongestDealtShare};
}

}  // namespace upsweep::cpu
