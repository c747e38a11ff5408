#include "gpu/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <variant>

#include "gpu/glue.hpp"
#include "ir/operator.hpp"
#include "ir/strided.hpp"

namespace upsweep::gpu {
namespace {

struct File {
  std::string_view name;
  std::string_view text;
};

constexpr std::array kFiles = {
#include "gpu_kernels.inc"
};

bool needs_real_items(const ir::Program& program) {
  return program.load.needs_real_items() || program.combine.needs_real_items();
}

std::string constants(const ir::Program& program, const Plan& plan, const Block& block, Recipe recipe) {
  recipe.define({
      {"IS_SINGLE_PASS", plan.is_single_pass},
      {"IS_INCLUSIVE", ir::is_inclusive(program.kind)},
      {"HAS_LINES", plan.layout != ir::Layout::whole},
      {"IS_COLUMNS", plan.layout == ir::Layout::columns},
      {"HAS_SEGMENTS", plan.layout == ir::Layout::segments},
      {"HAS_COUNT", plan.has_count},
      {"STORES_EACH_ITEM", ir::stores_each_item(program.kind)},
      {"USES_WIDE_ATOMICS", has_wide_atomics(program)},
      {"HAS_FLAGS", plan.marking != ir::Marking::none},
      {"HAS_ADDRESSES", plan.has_addresses},
      {"HAS_EXCHANGE", plan.has_exchange},
      {"FOLDS_INIT", program.seed == ir::Seed::init},
      // Most load functions can run on the zeros past the end of the input, which saves a test.
      {"LOAD_IS_GUARDED", needs_real_items(program) || std::ranges::any_of(program.totals, needs_real_items)},
      {"LOAD_GATHERS", load_gathers(program)},
      {"HAS_HEAVY_LOAD", has_heavy_load(program)},
      {"HAS_HEAVY_STORE", weight_of(program.store) > kMostWeight / 64},
      {"LANES", plan.lanes},
      {"LANE_BITS", std::countr_zero(plan.lanes)},
      {"WARPS", plan.warps},
      {"BLOCK_THREADS", block.threads},
      {"BLOCKS", plan.blocks},
      {"INPUT_GROUP", plan.input_group},
      {"OUTPUT_GROUP", plan.output_group},
      {"ITEM_BYTES", plan.item_bytes},
      {"ACC_WORDS", plan.accumulator_words()},
      {"WORD_COUNT", plan.word_count},
      {"WORDS_ARE_SPILLED", plan.words_are_spilled},
  });
  std::string text;
  for (const auto& [name, value] : recipe.constants) text += fmt::format("#define {} {}\n", name, value);
  return text;
}

Source assemble(const ir::Program& program, const Plan& plan, const Block& block, const Recipe& recipe,
                const std::string& prelude) {
  Source source{
      plan, block, constants(program, plan, block, recipe) + buffer_macros(program) + prelude, {}, recipe.entries};
  const auto append = [&](std::string_view name) {
    source.text += kernel_file(name);
    source.files += fmt::format(" {}", name);
  };
  for (const std::string_view name : {"header.h", "words.h", "context.h"}) append(name);
  if (has_other_atomics(program)) append("atomics.h");
  source.text += generated_functions(program, plan);
  append("count.h");
  for (const std::string_view name : recipe.files) append(name);
  return source;
}

}  // namespace

std::string_view kernel_file(std::string_view name) { return std::ranges::find(kFiles, name, &File::name)->text; }

void adapt(ir::Program& program) {
  ir::tolerate_padding(program);
  // A sort takes its output stream for memory to work in.
  if (!ir::orders(program.kind)) ir::stream_strided_slots(program, ir::Strided::yes);
}

Source make_source(ir::Program program, const Target& target, const backend::Lines& lines) {
  adapt(program);
  return make_source(program, choose_schedule({program, target.limits, target.tuning, lines}), target.prelude);
}

Source make_source(const ir::Program& program, const Schedule& schedule, const std::string& prelude) {
  return std::visit(
      [&](const auto& chosen) { return assemble(program, chosen.plan(), chosen.block(), chosen.recipe(), prelude); },
      schedule);
}

}  // namespace upsweep::gpu
