#include "gpu/schedules/fused_rows.hpp"

#include "ir/operator.hpp"

namespace upsweep::gpu {
namespace {

/// One block takes a row this long about as quickly as several launches would share it out.
constexpr std::uint64_t kLoneRow = 1 << 16;
/// Longer rows do not stay in the caches from one pass to the next.
constexpr std::uint64_t kLongestRow = 1 << 18;
/// A lane takes a row this short alone, even if its items are loose.
constexpr std::uint64_t kTinyRow = 8;
/// Loose items take registers for their tests too. A lane with more than the first number needs twice as many as
/// usual, and one with more than the second can no longer keep all its loads under way.
constexpr std::size_t kEasyLooseItems = 20;
constexpr std::size_t kHardLooseItems = 26;
/// An item of this weight takes about as long to work out as to move.
constexpr std::size_t kBusyWeight = 80;

/// Rounds up to a number with at most three bits between its ends, so that rows of many lengths share a kernel.
std::size_t coarsely(std::size_t count) { return round_up(count, fitting(count, 4)); }

std::size_t held_bytes(const ir::Program& program) {
  std::vector<std::size_t> streams = input_streams(program);
  std::erase_if(streams, [&](std::size_t slot) { return moves_apart(program, slot); });
  return Side(program, streams).bytes;
}

std::size_t weight_of_an_item(const ir::Program& program) {
  std::size_t weight = program.layout == ir::Layout::rows && !ir::loads(program.kind) ? weight_of(program.store) : 0;
  for (const ir::Program* pass : passes_of(program)) weight += weight_of(pass->load) + weight_of(pass->combine);
  return weight;
}

}  // namespace

bool FusedRows::suits(const backend::Lines& rows, const Limits& limits) {
  return rows.length <= (2 * rows.count < limits.multiprocessors ? kLoneRow : kLongestRow);
}

FusedRows::FusedRows(const Problem& problem)
    : plan_(problem, problem.tuning.row_threads),
      totals_(problem.program.totals.size()),
      maps_items_(!ir::loads(problem.program.kind) && problem.program.layout == ir::Layout::rows) {
  plan_passes(problem);
  const std::size_t weight = weight_of_an_item(problem.program);
  std::size_t items =
      std::min({fitting(problem.tuning.row_bytes, std::max(held_bytes(problem.program), plan_.accumulator_bytes)),
                fitting(2 * kMostWeight, weight), kMostLooseItems});
  const std::size_t widest = std::max(problem.in.widest, maps_items_ ? problem.out.widest : 0);
  if (widest != 0 && problem.in.is_aligned && (!maps_items_ || problem.writes_vectors))
    leaf_ = plan_.input_group = std::min(fitting(kVectorBytes, widest), items);
  if (maps_items_) plan_.output_group = plan_.input_group;
  for (Plan& pass : plan_.passes) pass.input_group = plan_.input_group;
  const std::uint64_t length = problem.lines.length;
  if (is_loose() && length <= plan_.lanes * items && length * items > kHardLooseItems * std::bit_ceil(length))
    items /= 2;

  for (;; plan_.halve_threads(problem.limits)) {
    shares_ = length > plan_.lanes * items;
    shares_ ? plan_block(problem, items) : plan_team(problem, items);
    if (block().fits(plan_, problem.limits)) break;
  }
  if (plan_.has_narrow_accumulator())
    plan_.blocks = std::max<std::size_t>(fill(problem.tuning.row_fill, items, weight) / plan_.threads(), 1);
}

std::size_t FusedRows::fill(std::size_t usual, std::size_t items, std::size_t weight) const {
  if (!shares_) return is_loose() && used_steps_ > kEasyLooseItems ? usual / 2 : usual;
  if (steps_ * leaf_ == items) return usual;
  // One block's loads overlap another's arithmetic. Where there is much of that, it is worth spilling a few registers.
  return std::max(usual * 3 / 2, weight < kBusyWeight ? 0 : 2 * std::min(usual, plan_.threads()));
}

void FusedRows::plan_passes(const Problem& problem) {
  plan_.accumulator_bytes = 4;
  for (const ir::Program* pass : passes_of(problem.program)) {
    if (pass->seed == ir::Seed::init) passes_with_init_ |= std::size_t{1} << plan_.passes.size();
    if (pass->seed == ir::Seed::identity && ir::ignores_order(pass->builtin, pass->fields))
      passes_in_any_order_ |= std::size_t{1} << plan_.passes.size();
    plan_.passes.emplace_back(Problem(*pass, problem.limits, problem.tuning, problem.lines), 1);
    plan_.accumulator_bytes = std::max(plan_.accumulator_bytes, plan_.passes.back().accumulator_bytes);
  }
}

void FusedRows::plan_team(const Problem& problem, std::size_t items) {
  const std::uint64_t length = problem.lines.length;
  if (length <= std::min(kTinyRow, items)) leaf_ = std::bit_ceil(length);
  const std::size_t leaves = pieces(length, leaf_);
  const std::size_t padded = std::bit_ceil(leaves);
  const std::size_t run =
      fitting(problem.tuning.team_run / (is_loose() ? 8 : 1), leaf_ * std::max<std::size_t>(problem.in.widest, 4));
  team_ = std::min({std::max(padded / (items / leaf_), run), padded, plan_.lanes});
  while (padded / team_ > 2 * team_) team_ *= 2;
  steps_ = padded / team_;
  used_steps_ = round_up(pieces(leaves, team_), fitting(steps_, 16));
}

void FusedRows::plan_block(const Problem& problem, std::size_t items) {
  const std::uint64_t length = problem.lines.length;
  team_ = plan_.lanes;
  steps_ = items / leaf_;
  const std::size_t most_warps =
      plan_.has_exchange ? std::min(std::min(problem.limits.threads_per_block, problem.tuning.row_block) / team_, team_)
                         : 1;
  holds_ = length <= most_warps * chunk_items();
  if (holds_) {
    // A warp does the work of a whole chunk, however little of it there is.
    const std::size_t halves = coarsely(pieces(length, chunk_items() / 2 + chunk_items() % 2));
    if (steps_ > 1 && (halves % 2 == 1 || is_loose()) && halves <= most_warps) steps_ /= 2;
    plan_.warps = std::min(coarsely(pieces(length, chunk_items())), most_warps);
  } else {
    plan_.warps = most_warps;
  }
  used_steps_ = steps_;
  chunks_ = std::bit_ceil(pieces(length / chunk_items() + 1, team_));
}

std::size_t FusedRows::row_digits() const {
  return static_cast<std::size_t>(std::bit_width(chunk_items() * (shares_ ? team_ * chunks_ : 1))) | 1U;
}

Control FusedRows::control() const {
  return {.digits = rows_in_block() * row_digits(), .pending = shares_ ? team_ * chunks_ : 1};
}

Recipe FusedRows::recipe() const {
  Recipe recipe{{"upsweep_rows"},
                {{"TOTALS", totals_},
                 {"PASSES", plan_.passes.size()},
                 {"PASSES_WITH_INIT", passes_with_init_},
                 {"PASSES_IN_ANY_ORDER", passes_in_any_order_},
                 {"MAPS_ITEMS", maps_items_},
                 {"MAPS_ROWS", plan_.layout == ir::Layout::each_row},
                 {"TEAM", team_},
                 {"LEAF", leaf_},
                 {"STEPS", steps_},
                 {"USED_STEPS", used_steps_},
                 {"CHUNKS", chunks_},
                 {"ROW_DIGITS", row_digits()},
                 {"SHARES", shares_},
                 {"HOLDS", holds_}},
                {"passes.h"}};
  control().add_to(recipe, plan_);
  recipe.include({"fused_rows.h"});
  return recipe;
}

void FusedRows::launch(Launcher& launcher) const { launcher.run_all(pieces(launcher.header().lines, rows_in_block())); }

}  // namespace upsweep::gpu
