#include "cpu/native/loop_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "codegen/counted_loops.hpp"
#include "cpu/native/lockstep_writer.hpp"
#include "ir/flow.hpp"

namespace upsweep::cpu {
namespace {

using codegen::variable;
using fmt::format;
using ir::Op;
using Form = Loops::Form;
using Loop = Loops::Loop;
using Step = Routine::Step;

/// A longer loop is not printed twice.
constexpr std::size_t kMostRepeatedSteps = 300;

class LoopWriter {
 public:
  LoopWriter(const Speller& speller, const Routine& routine, const Loops& loops)
      : speller_(speller), routine_(routine), loops_(loops) {}

  [[nodiscard]] std::string text() const {
    std::string text;
    for (ir::Id id = 0; id < loops_.places.size(); ++id) {
      if (loops_.places[id] == Routine::kNoRegister) continue;
      text += format("  {0}* const kept{1} = ({0}*)(scratch + {2} * room_for(count));\n", speller_.type_of(id), id,
                     loops_.places[id]);
    }
    std::string loops;
    for (const Loop& loop : loops_.loops) loops += loop_text(loop);

    std::string masks;
    std::string usual_masks;
    std::string are_usual = "1";
    for (const Step& step : routine_.uniform) {
      const auto user = std::ranges::find_if(routine_.varying, [&](const Step& some) {
        return some.node.op == Op::select && some.node.operands[2] == step.id;
      });
      if (user == routine_.varying.end()) continue;
      const int usual = is_uniform(user->node.operands[0]) ? 0 : 1;
      masks += format("  const i32 mask{0} = opaque(-v{0});\n", step.id);
      usual_masks += format("  const i32 mask{} = {};\n", step.id, -usual);
      are_usual += format(" && v{} == {}", step.id, usual);
    }
    // Away from its edges, a stencil takes each item that it reads, and not the constant beside it.
    if (masks.empty() || !speller_.is_within_leg || !loops_.is_one_vector_loop()) return text + masks + loops;
    return format("{0}  if ({1}) {{\n{2}{4}  }} else {{\n{3}{4}  }}\n", text, are_usual, usual_masks, masks, loops);
  }

 private:
  [[nodiscard]] bool is_uniform(ir::Id id) const { return std::ranges::count(routine_.uniform, id, &Step::id) != 0; }

  [[nodiscard]] std::span<const Step> steps_of(const Loop& loop) const {
    return std::span(routine_.varying).subspan(loop.begin, loop.end - loop.begin);
  }

  /// Without the first and last steps of the loop's region.
  [[nodiscard]] std::span<const Step> inside(const Loop& loop) const {
    return steps_of(loop).subspan(1, loop.end - loop.begin - 2);
  }

  [[nodiscard]] std::string loop_text(const Loop& loop) const {
    const std::string flags = loop.begin < loop.end ? format("kept{}", routine_.varying[loop.begin].id) : "";
    const auto over_items = [&](std::string_view pragma, const std::string& steps) {
      return format("#pragma {}\n  for (i64 i = begin; i < end; ++i) {{\n{}  }}\n", pragma, item_text(loop, steps));
    };
    switch (loop.form) {
      case Form::vector:
        return over_items("omp simd", statements(steps_of(loop)));
      case Form::scalar:
        return over_items(loop.end - loop.begin < 8 ? "GCC unroll 8" : "GCC unroll 2", hopefully(steps_of(loop)));
      case Form::guarded:
        return format("  if (is_any_set({}, begin, end)) {{\n{}  }}\n", flags,
                      over_items("omp simd", format("    if ({}[i]) {{\n{}    }}\n", flags, statements(inside(loop)))));
      case Form::sparse:
        return format("  FOR_EACH_BLOCK FOR_EACH_BIT(bits_of({} + at, stop - at)) {{\n{}  }}\n", flags,
                      item_text(loop, hopefully(inside(loop))));
      case Form::lockstep:
      case Form::probing:
        break;
    }
    return lockstep_text(speller_, routine_, loops_, loop, [this](const Step& step) { return statement(step); });
  }

  [[nodiscard]] std::string statements(std::span<const Step> steps) const {
    std::string text;
    for (const Step& step : steps) text += statement(step);
    return text;
  }

  [[nodiscard]] std::string statement(const Step& step) const {
    const auto [a, b, condition] = step.node.operands;
    // GCC would branch on a condition that is the same for all items, and then not vectorise the loop.
    if (step.node.op != Op::select || step.node.type == ir::Type::boolean || !is_uniform(condition))
      return speller_.statement(step.id);
    const std::string_view type = speller_.type_of(step.id);
    const std::string_view word = step.moves.item_bytes == 8 ? "u64" : "u32";
    return format("    {} v{} = blend_{}(v{}, v{}, mask{});\n", type, step.id,
                  ir::is_float(step.node.type) ? type : word, a, b, condition);
  }

  [[nodiscard]] std::string scalar_statement(const Step& step) const {
    if (step.node.op != Op::when) return statement(step);
    const ir::Id id = step.node.operands[0];
    // GCC would make two branches of a condition with `&&`, and often take the less predictable first.
    const std::string condition =
        ir::short_circuits(speller_.function.nodes[id]) ? format("opaque(v{})", id) : variable(id);
    // A masked store in a `loop`, as in a search of a graph, is mostly skipped, which should then take no jump.
    const bool is_in_loop = step.region != ir::kNone && speller_.function.nodes[step.region].op == Op::loop;
    const bool is_rare = is_in_loop && routine_.varying[step.jump - 1].node.op == Op::store;
    return format("    if ({}) {{\n", is_rare ? format("__builtin_expect({}, 0)", condition) : condition);
  }

  [[nodiscard]] std::string scalar_statements(std::span<const Step> steps) const {
    std::string text;
    while (!steps.empty()) {
      const Step& first = steps.front();
      const std::span<const Step> taken(&first,
                                        first.node.op == Op::loop ? &routine_.varying[first.jump] + 1 : &first + 1);
      const auto line = [&](ir::Id id, bool is_in_range) {
        const auto step = std::ranges::find(taken, id, &Step::id);
        if (step == taken.end()) return std::string();  // it is uniform
        return is_in_range ? speller_.statement(id, true) : scalar_statement(*step);
      };
      const auto size = [](std::uint16_t slot) { return format("size{}", slot); };
      text += codegen::with_counted_loops(speller_.function, first.id, taken.back().id + 1, {line, size});
      steps = steps.subspan(taken.size());
    }
    return text;
  }

  /// Whether the step asks if a guarded read is in range.
  [[nodiscard]] bool checks_range(const Step& step) const {
    return step.node.op == Op::less && speller_.function.nodes[step.node.operands[1]].op == Op::size;
  }

  /// The statements twice over. At a guarded read that is out of range, the first copy jumps to the same point of the
  /// second. So the compiler can drop all that keeps track of such reads from the first.
  [[nodiscard]] std::string hopefully(std::span<const Step> steps) const {
    if (steps.size() > kMostRepeatedSteps || std::ranges::none_of(steps, [&](auto& s) { return checks_range(s); }))
      return scalar_statements(steps);
    std::string labels;
    std::string declarations;
    std::string hopeful;
    std::string careful;
    for (const Step& step : steps) {
      std::string line = scalar_statement(step);
      const std::string name = variable(step.id);
      if (const std::string start = format("    {} {}", speller_.type_of(step.id), name); line.starts_with(start)) {
        declarations += start + ";\n";
        line.replace(0, start.size(), "    " + name);
      }
      hopeful += line;
      careful += line;
      if (!checks_range(step)) continue;
      labels += format(" __label__ careful{};", step.id);
      hopeful += format("    if (__builtin_expect(!v{0}, 0)) goto careful{0};\n    v{0} = 1;\n", step.id);
      careful += format("  careful{}:;\n", step.id);
    }
    return format("{}    {{{}\n{}    if (0) {{\n{}    }}\n    }}\n", declarations, labels, hopeful, careful);
  }

  /// What a loop does for item `i`.
  [[nodiscard]] std::string item_text(const Loop& loop, const std::string& steps) const {
    std::string text;
    for (const ir::Id id : loop.taken) {
      text += loops_.places[id] == Routine::kNoRegister
                  ? speller_.statement(id)
                  : format("    {0} v{1} = kept{1}[i];\n", speller_.type_of(id), id);
    }
    text += steps;
    for (const ir::Id id : loop.kept) {
      const ir::Node& node = speller_.function.nodes[id];
      text += format("    kept{}[i] = {};\n", id, variable(node.op == Op::when ? node.operands[0] : id));
    }
    return &loop == &loops_.loops.back() ? text + results() : text;
  }

  [[nodiscard]] std::string results() const {
    std::string text = loops_.pacing_bytes == 0 ? "" : format("    ((u{}*)scratch)[i] = 0;\n", 8 * loops_.pacing_bytes);
    for (std::size_t f = 0; f < routine_.results.size(); ++f) {
      const ir::Id id = routine_.results[f];
      if (speller_.outputs[f].place != Routine::kNoRegister)
        text += format("    (({}*)out{})[i] = {};\n", speller_.type_of(id), f, variable(id));
    }
    return text;
  }

  const Speller& speller_;
  const Routine& routine_;
  const Loops& loops_;
};

}  // namespace

std::string loops_text(const Speller& speller, const Routine& routine, const Loops& loops) {
  return LoopWriter(speller, routine, loops).text();
}

}  // namespace upsweep::cpu
