#include "gpu/schedules/teams.hpp"

namespace upsweep::gpu {

Teams::Teams(const Problem& problem)
    : plan_(problem, problem.tuning.team_threads), is_scan_(ir::stores_each_item(problem.program.kind)) {
  const Tuning& tuning = problem.tuning;
  const backend::Lines& lines = problem.lines;
  while (!block().fits(plan_, problem.limits)) plan_.halve_threads(problem.limits);

  // A group must not straddle two rows, which only an aligned stream rules out.
  const std::size_t widest = std::max(problem.in.widest, is_scan_ ? problem.out.widest : 0);
  const bool has_groups = widest != 0 && problem.in.is_aligned && (!is_scan_ || problem.writes_vectors);
  const std::size_t items =
      std::min(fitting(tuning.team_bytes, std::max(plan_.accumulator_bytes, problem.in.bytes)), kMostLooseItems);
  plan_.input_group = has_groups ? std::min(fitting(kVectorBytes, widest), items) : 1;
  plan_.output_group = is_scan_ ? plan_.input_group : 1;

  const std::uint64_t padded = std::bit_ceil(lines.length);
  // The first-level cache gathers a lane's loose items, which saves exchanges. It does not do so for stores.
  leaf_ = is_scan_ ? plan_.input_group : std::max(plan_.input_group, std::min({std::size_t{4}, items, padded}));
  const std::size_t leaves = std::max<std::size_t>(padded / leaf_, 1);
  const std::size_t most_steps = items / leaf_;
  const std::size_t wanted =
      lines.stride > 1
          ? plan_.lanes / std::bit_ceil(lines.stride)
          : std::max(leaves / most_steps, fitting(tuning.team_run, leaf_ * std::max<std::size_t>(widest, 4)));
  lanes_ = std::clamp<std::size_t>(wanted, 1, std::min({leaves, plan_.lanes, tuning.team_lanes}));
  steps_ = std::min(leaves / lanes_, most_steps);
  lines_ = std::min<std::size_t>(most_steps / steps_, 8);
  walks_ = lines.length > round();
  const bool fills_device = lines.count * lanes_ >= tuning.team_fill * problem.limits.multiprocessors;
  has_levels_ = lines.length > (fills_device ? round() << MOST_ROUND_BITS : short_span());

  // A reduce keeps no items while it loads, except that loose ones in several levels each need an address. A lane alone
  // can do with fewer, and must where narrow items would leave too few bytes under way.
  const bool is_light = !is_scan_ && (has_groups || !has_levels_ || (lanes_ == 1 && problem.in.bytes < 4)) &&
                        !has_heavy_load(problem.program);
  if (plan_.has_narrow_accumulator())
    plan_.blocks = tuning.team_blocks * (is_light && plan_.accumulator_words() == 1 ? 2 : 1);
}

Block Teams::block() const { return {plan_.threads(), control().bytes(plan_)}; }

Recipe Teams::recipe() const {
  Recipe recipe{{"upsweep_teams"}};
  recipe.define({{"IS_REDUCE", !is_scan_},
                 {"TEAM", lanes_},
                 {"LEAF", leaf_},
                 {"STEPS", steps_},
                 {"TEAM_LINES", lines_},
                 {"WALKS", walks_},
                 {"HAS_LEVELS", has_levels_}});
  control().add_to(recipe, plan_);
  recipe.include({"teams.h"});
  return recipe;
}

void Teams::launch(Launcher& launcher) const {
  const Header input = launcher.header();
  std::uint64_t totals = 0;  // in all the levels above
  for (std::uint64_t length = input.length; has_levels_ && length > short_span();)
    totals += input.lines * (length /= short_span());
  if (totals != 0) launcher.use_temporary(totals * plan_.accumulator_words() * 4);
  run_level(launcher, input);
}

// Totals the level's whole spans, turns those into prefixes as a level of their own, and finishes from there.
void Teams::run_level(Launcher& launcher, const Header& level) const {
  const std::uint64_t span = has_levels_ ? short_span() : round() << MOST_ROUND_BITS;
  Header own = level;
  own.span_height = static_cast<u64>(std::countr_zero(span));
  own.upper = level.level == IS_INPUT ? 0 : level.level + level.lines * level.length;
  own.upper_length = level.length > span ? level.inputs / span : 0;
  const auto run_spans = [&](std::uint64_t first, std::uint64_t count, bool only_totals) {
    Header& header = launcher.header() = own;
    header.first_span = first;
    header.pieces = count;
    header.only_totals = only_totals ? 1 : 0;
    launcher.run_all(pieces(own.lines * count, plan_.threads() / lanes_ * lines_));
  };

  if (own.upper_length != 0) {
    run_spans(0, own.upper_length, true);
    Header upper = level;
    upper.inputs = upper.outputs = upper.length = own.upper_length;
    upper.level = own.upper;
    run_level(launcher, upper);
  }
  if (is_scan_) {
    run_spans(0, pieces(own.outputs, span), false);
  } else {
    run_spans(own.upper_length, 1, false);
  }
}

}  // namespace upsweep::gpu
