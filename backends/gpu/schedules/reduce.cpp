#include "gpu/schedules/reduce.hpp"

namespace upsweep::gpu {

namespace {

/// Segments are often short, and should all start at once. So they take two warps each, or one.
std::size_t threads_for(const Problem& problem) {
  const Tuning& tuning = problem.tuning;
  if (problem.program.layout != ir::Layout::segments) return tuning.reduce_threads;
  const std::size_t resident = problem.limits.multiprocessors * tuning.reduce_blocks * tuning.reduce_threads;
  return problem.limits.lanes * (2 * problem.limits.lanes * problem.lines.count <= resident ? 2 : 1);
}

}  // namespace

Reduce::Reduce(const Problem& problem) : plan_(problem, threads_for(problem)) {
  if (plan_.has_narrow_accumulator())
    plan_.blocks = problem.tuning.reduce_blocks * fitting(problem.tuning.reduce_threads, threads_for(problem));
  plan_.input_group = block_input_group(problem, plan_);
  while (!block().fits(plan_, problem.limits)) plan_.halve_threads(problem.limits);
  spans_ = Spans(problem, plan_);

  if (plan_.layout == ir::Layout::rows && row_bytes(problem, plan_) > kMostRowBytes / 4 && plan_.blocks > 1) {
    Reduce merged = *this;
    merged.plan_.merge_blocks();
    if (merged.block().fits(merged.plan_, problem.limits)) *this = merged;
  }
}

std::uint64_t Reduce::row_bytes(const Problem& problem, const Plan& plan) {
  return problem.lines.length * std::max(problem.in.bytes, plan.accumulator_bytes);
}

Block Reduce::block() const { return {plan_.threads(), control().bytes(plan_)}; }

Recipe Reduce::recipe() const {
  Recipe recipe{{"upsweep_reduce"}};
  control().add_to(recipe, plan_);
  spans_.add_to(recipe, plan_);
  recipe.include({"reduce.h"});
  return recipe;
}

void Reduce::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  if (plan_.layout == ir::Layout::segments) {
    if (header.lines != 0) launcher.run(kMainEntry, header.lines);
    return;
  }
  launcher.use_state(false);
  if (plan_.layout == ir::Layout::rows) {
    header.span_height = std::bit_width(std::max<u64>(header.inputs, plan_.input_group) - 1);
    launcher.run_all(header.lines);
    return;
  }
  header.span_height = spans_.height(plan_, header.inputs, launcher.resident_blocks());
  // A second round in one block is quicker than handing totals from block to block.
  if (pieces(header.inputs, u64{1} << header.span_height) == 2) ++header.span_height;
  const std::uint64_t spans = std::max<std::uint64_t>(pieces(header.inputs, u64{1} << header.span_height), 1);
  spans_.allow_fewer(plan_, launcher, spans);
  if (!plan_.is_single_pass) launcher.run(Spans::kEntry, spans);
  launcher.run(kMainEntry, plan_.is_single_pass ? spans : 1);
}

}  // namespace upsweep::gpu
