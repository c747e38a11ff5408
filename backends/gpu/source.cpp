#include "gpu/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "gpu/glue.hpp"
#include "ir/operator.hpp"

namespace upsweep::gpu {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};

constexpr std::array kFiles = {
#include "gpu_kernels.inc"
};

std::string constants(const ir::Program& program, const Plan& plan) {
  const auto definitions = std::to_array<std::pair<std::string_view, std::size_t>>({
      {"IS_SINGLE_PASS", plan.is_single_pass},
      {"IS_INCLUSIVE", plan.kind == ir::Kind::inclusive_scan},
      {"IS_REDUCE", plan.kind == ir::Kind::reduce},
      {"HAS_LINES", plan.layout != ir::Layout::whole},
      {"IS_COLUMNS", plan.layout == ir::Layout::columns},
      {"HAS_FLAGS", plan.marking != ir::Marking::none},
      {"HAS_ADDRESSES", plan.has_addresses},
      {"HAS_EXCHANGE", plan.has_exchange},
      {"FOLDS_INIT", program.seed == ir::Seed::init},
      // Most load functions can run on the zeros past the end of the input, which saves a test.
      {"LOAD_IS_GUARDED", program.load.needs_real_items() || program.combine.needs_real_items()},
      {"SUMS_UP_SPANS", plan.sums_up_spans()},
      {"LANES", plan.lanes},
      {"LANE_BITS", std::countr_zero(plan.lanes)},
      {"WARPS", plan.warps},
      {"HAS_CLERKS", plan.has_clerks},
      {"BLOCK_THREADS", plan.block_threads()},
      {"INPUT_GROUP", plan.input_group},
      {"OUTPUT_GROUP", plan.output_group},
      {"MAP_GROUPS", plan.map_groups},
      {"ITEM_BYTES", plan.item_bytes},
      {"ACC_WORDS", plan.accumulator_words()},
      {"SPAN_LOADS", plan.span_loads},
      {"ITEMS", plan.items},
      {"PLACES", plan.places},
      {"BLOCKS", plan.blocks},
      {"BATCH_TILES", plan.batch_tiles},
      {"TILE_LINES", plan.tile_lines},
      {"TEAM", plan.team.lanes},
      {"LEAF", plan.team.leaf},
      {"STEPS", plan.team.steps},
      {"TEAM_LINES", plan.team.lines},
      {"WALKS", plan.team.walks},
      {"HAS_LEVELS", plan.team.has_levels},
      {"CONTROL_BYTES", plan.control_bytes()},
      {"GAP_BYTES", plan.gap_bytes()},
      {"PLACE_BYTES", plan.place_bytes()},
      {"LIST_ITEMS", plan.list_items()},
      {"WORD_COUNT", plan.word_count},
      {"WORDS_ARE_SPILLED", plan.words_are_spilled},
  });
  std::string text;
  for (const auto& [name, value] : definitions) text += fmt::format("#define {} {}\n", name, value);
  return text;
}

}  // namespace

std::string_view kernel_file(std::string_view name) { return std::ranges::find(kFiles, name, &File::name)->text; }

Source make_source(ir::Program program, const Target& target, const backend::Lines& lines) {
  ir::tolerate_padding(program);
  return make_source(program, make_plan(program, target.limits, target.tuning, lines), target.prelude);
}

Source make_source(const ir::Program& program, const Plan& plan, const std::string& prelude) {
  Source source{plan, {}, {}, {}};
  const auto append = [&](auto... names) {
    ((source.text += kernel_file(names)), ...);
    ((source.files += fmt::format(" {}", names)), ...);
  };

  source.text = constants(program, plan) + buffer_macros(program) + prelude;
  append("header.h", "words.h", "context.h");
  source.text += generated_functions(program, plan);
  if (plan.kind == ir::Kind::map) {
    append("map.h");
    source.entries = {"upsweep_map"};
    return source;
  }

  append("tree.h");
  if (plan.has_teams()) {
    append("teams.h");
    source.entries = {"upsweep_teams"};
    return source;
  }
  if (plan.kind == ir::Kind::reduce) {
    append("span.h", "reduce.h");
  } else {
    append("place.h", "tile.h", plan.layout == ir::Layout::columns ? "tile_columns.h" : "tile_rows.h");
    if (plan.marking == ir::Marking::ranks) append("tile_ranks.h");
    if (plan.is_single_pass) {
      append("tile_tree.h", "tickets.h", plan.has_clerks ? "scan_with_clerks.h" : "scan_single_pass.h");
    } else {
      append("span.h", "scan_two_pass.h");
    }
  }
  source.entries = {plan.is_scan() ? "upsweep_scan" : "upsweep_reduce"};
  if (!plan.is_single_pass) source.entries.push_back("upsweep_total_spans");
  return source;
}

}  // namespace upsweep::gpu
