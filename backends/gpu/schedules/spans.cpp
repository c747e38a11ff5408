#include "gpu/schedules/spans.hpp"

namespace upsweep::gpu {

Spans::Spans(const Problem& problem, const Plan& plan)
    : most_(std::min(problem.tuning.spans, fitting(SCRATCH_COUNTERS - SCRATCH_TOTALS, 4 * plan.accumulator_words()))) {
  const std::size_t leaf_bytes = std::max({problem.in.bytes * plan.input_group, plan.accumulator_bytes, kVectorBytes});
  // Tuples need the registers for their nodes.
  loads_ = fitting(problem.tuning.reduce_bytes, leaf_bytes * (plan.field_offsets.size() > 1 ? 2 : 1));
}

unsigned Spans::height(const Plan& plan, std::uint64_t count, std::size_t resident_blocks, std::uint64_t least) const {
  const std::uint64_t round = std::max(plan.threads() * loads_ * plan.input_group, least);
  constexpr std::uint64_t kRoundsWorthABlock = 8;
  // Starting and ending a block takes as long as a few rounds, so short spans are only for filling the device once.
  const std::uint64_t wanted = std::clamp(pieces(count, resident_blocks), round, kRoundsWorthABlock * round);
  return static_cast<unsigned>(std::countr_zero(std::bit_ceil(std::max(wanted, pieces(count, most_)))));
}

void Spans::allow_fewer(const Plan& plan, Launcher& launcher, std::uint64_t spans, std::uint64_t least) const {
  launcher.header().capacity = std::max(plan.threads() * loads_ * plan.input_group, least);
  launcher.header().share = std::min(spans, 2 * launcher.resident_blocks());
}

void Spans::add_to(Recipe& recipe, const Plan& plan) const {
  recipe.define({{"SPAN_LOADS", loads_}});
  recipe.include({"span.h"});
  if (!plan.is_single_pass) recipe.entries.push_back("upsweep_total_spans");
}

}  // namespace upsweep::gpu
