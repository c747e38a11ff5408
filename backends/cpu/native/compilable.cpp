#include "cpu/native/compilable.hpp"

#include <algorithm>
#include <utility>

namespace upsweep::cpu {
namespace {

using Action = Routine::Action;

constexpr std::size_t kMostSteps = 2000;

bool only_moves_arrays(const Routine::Step& step) {
  const bool is_whole = step.stride == step.moves.item_bytes && !step.reversed && step.node.shift == 0;
  return step.action == Action::parameter || ((step.reads_stream() || step.action == Action::write_stream) && is_whole);
}

}  // namespace

CompilableRoutine::CompilableRoutine(const ir::Function& function, std::span<const ir::Slot> slots)
    : Routine(function, slots) {
  if (node_count > kMostSteps || std::ranges::all_of(varying, only_moves_arrays)) return;
  if (auto legs = Legs::of(function, slots)) within_leg = WithinLeg{std::move(*legs)};
  loops = Loops(function, *this, within_leg ? within_leg->loops.bytes_before_outputs : 0);
}

}  // namespace upsweep::cpu
