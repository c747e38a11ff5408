// A tile function is built in layers, each a C function that takes a range of the tile and calls the one before it.

#include "cpu/native/tile_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cpu/native/leg_writer.hpp"
#include "cpu/native/loop_writer.hpp"

namespace upsweep::cpu {
namespace {

using fmt::format;
using ir::Op;

/// What any loop over the routine's items starts from.
std::string opening(const Speller& speller, const Routine& routine) {
  std::string text = declare_buffers(speller.slots);
  std::set<std::uint16_t> parameters;
  for (const ir::Node& node : speller.function.nodes) {
    if (node.op == Op::parameter && parameters.insert(node.number).second)
      text += format("  const {0}* const in{1} = ({0}*)in[{1}];\n", ir::name_of(node.type), node.number);
  }
  for (std::size_t o = 0; o < speller.outputs.size(); ++o) text += format("  u8* const out{0} = out[{0}];\n", o);
  for (const Routine::Step& step : routine.uniform) text += speller.statement(step.id);
  return text;
}

/// The body once with plain updates and once with atomic ones, if it has any.
std::string for_any_company(const ir::Function& function, const std::string& body) {
  if (std::ranges::none_of(function.nodes, ir::is_atomic, &ir::Node::op)) return body;
  return format(
      "  if (c->is_alone) {{\n  const boolean is_alone = 1;\n{0}  }} else {{\n  const boolean is_alone = 0;\n{0}  }}\n",
      body);
}

}  // namespace

std::string tile_function(std::string_view name, codegen::Printer& printer, const ir::Program& program,
                          const ir::Function& function, const CompilableRoutine& routine) {
  const Speller speller{printer, function, program.slots, routine.loops.outputs};
  const auto shifted = std::ranges::find_if(routine.varying, [](auto& step) { return step.node.shift != 0; });
  const bool has_neighbours = shifted != routine.varying.end();
  const std::string_view neighbours = has_neighbours ? ", i64 back, i64 ahead" : "";
  const std::string start = opening(speller, routine);

  std::string layer = format("{}_items", name);
  std::string text = format("{} void {}(TILE_PARAMETERS, i64 begin, i64 end{}) {{\n{}{}}}\n",
                            has_neighbours || routine.within_leg ? "APART" : "FUNCTION", layer, neighbours, start,
                            for_any_company(function, loops_text(speller, routine, routine.loops)));
  if (routine.within_leg) {
    const std::string otherwise =
        format("{}(TILE_ARGUMENTS, begin, end{});", layer, has_neighbours ? ", back, ahead" : "");
    layer = format("{}_legs", name);
    text += format("APART void {}(TILE_PARAMETERS, i64 from, i64 to{}) {{\n{}{}}}\n", layer, neighbours, start,
                   for_any_company(function, legs_text(speller, *routine.within_leg, otherwise)));
  }
  text += format("void upsweep_{}(TILE_PARAMETERS) {{\n", name);
  if (!has_neighbours) return format("{}  {}(TILE_ARGUMENTS, 0, count);\n}}\n", text, layer);
  // An item at an end of the stream is its own neighbour, so it is taken apart from the rest.
  return format(
      "{0}  const i64 size = c->buffers[{2}].count, head = first == 0, tail = first + count == size && count > head;\n"
      "  if (head) {1}(TILE_ARGUMENTS, 0, 1, 0, size > 1);\n"
      "  {1}(TILE_ARGUMENTS, head, count - tail, 1, 1);\n"
      "  if (tail) {1}(TILE_ARGUMENTS, count - 1, count, 1, 0);\n}}\n",
      text, layer, shifted->node.number);
}

}  // namespace upsweep::cpu
