#include "cpu/native/tile_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "cpu/native/shared_quotient.hpp"

namespace upsweep::cpu {
namespace {

using codegen::variable;
using fmt::format;
using ir::Op;
using Form = Loops::Form;
using Step = Routine::Step;

/// Prints one routine as one tile function. In it, `i` counts items from the tile's first.
class TileWriter {
 public:
  TileWriter(codegen::Printer& printer, const ir::Program& program, const ir::Function& function,
             const CompilableRoutine& routine)
      : printer_(printer), program_(program), function_(function), routine_(routine), loops_(routine.loops) {}

  std::string text(std::string_view name) {
    std::string body = declarations();
    for (const Step& step : routine_.uniform) body += statement(step.id);
    for (const Loops::Loop& loop : loops_.loops) body += loop_text(loop);

    const auto shifted = std::ranges::find_if(routine_.varying, [](const Step& step) { return step.node.shift != 0; });
    if (shifted == routine_.varying.end())
      return format("void upsweep_{}(TILE_PARAMETERS) {{\n  const i64 begin = 0, end = count;\n{}}}\n", name, body);
    // An item at an end of the stream is its own neighbour, so it is taken apart from the rest.
    return format(
        "__attribute__((noinline)) static void {0}(TILE_PARAMETERS, i64 begin, i64 end, i64 back, i64 ahead) "
        "{{\n{1}}}\n"
        "void upsweep_{0}(TILE_PARAMETERS) {{\n"
        "  const i64 size = c->buffers[{2}].count, head = first == 0, tail = first + count == size && count > head;\n"
        "  if (head) {0}(TILE_ARGUMENTS, 0, 1, 0, size > 1);\n"
        "  {0}(TILE_ARGUMENTS, head, count - tail, 1, 1);\n"
        "  if (tail) {0}(TILE_ARGUMENTS, count - 1, count, 1, 0);\n}}\n",
        name, body, shifted->node.number);
  }

 private:
  [[nodiscard]] std::size_t fields() const { return program_.fields.size(); }
  [[nodiscard]] std::string_view type_of(ir::Id id) const { return ir::name_of(function_.nodes[id].type); }

  /// Every address goes into a local first, or the compiler would have to read it again after each store.
  [[nodiscard]] std::string declarations() const {
    std::string text;
    for (std::size_t slot = 0; slot < program_.slots.size(); ++slot) {
      text += format("  u8* const buffer{0} = c->buffers[{0}].handle + c->buffers[{0}].offset;\n", slot);
      text += format("  const u64 size{0} = c->buffers[{0}].count;\n", slot);
    }
    std::size_t parameters = 0;
    for (const ir::Node& node : function_.nodes) {
      if (node.op == Op::parameter) parameters = std::max<std::size_t>(parameters, node.number + 1U);
    }
    for (std::size_t p = 0; p < parameters; ++p)
      text += format("  const {0}* const in{1} = ({0}*)in[{1}];\n", ir::name_of(program_.fields[p % fields()]), p);
    for (std::size_t o = 0; o < loops_.outputs.size(); ++o) text += format("  u8* const out{0} = out[{0}];\n", o);
    for (ir::Id id = 0; id < loops_.places.size(); ++id) {
      if (loops_.places[id] == Routine::kNoRegister) continue;
      text += format("  {0}* const kept{1} = ({0}*)(scratch + {2} * room_for(count));\n", type_of(id), id,
                     loops_.places[id]);
    }
    return text;
  }

  [[nodiscard]] bool tests_lowest_bit(const ir::Node& node) const {
    if (node.op != Op::is_nonzero || function_.nodes[node.operands[0]].op != Op::bit_and) return false;
    const ir::Node& mask = function_.nodes[function_.nodes[node.operands[0]].operands[1]];
    return mask.op == Op::constant && mask.bits() == 1;
  }

  std::string statement(ir::Id id) {
    // GCC would turn that comparison into a conversion to one bit, which it cannot vectorise.
    if (const ir::Node& node = function_.nodes[id]; tests_lowest_bit(node))
      return format("    boolean {} = {};\n", variable(id), variable(node.operands[0]));
    return format("    {}\n", printer_.statement(function_, id, [this](const ir::Node& node) { return spell(node); }));
  }

  std::string loop_text(const Loops::Loop& loop) {
    const std::string body = item_text(loop);
    const std::string flags = loop.begin < loop.end ? format("kept{}", routine_.varying[loop.begin].id) : "";
    const auto over_items = [&](std::string_view pragma) {
      return format("{}\n  for (i64 i = begin; i < end; ++i) {{\n{}  }}\n", pragma, body);
    };
    switch (loop.form) {
      case Form::vector:
        return over_items("#pragma omp simd");
      case Form::scalar:
        return over_items("#pragma GCC unroll 2");
      case Form::shared_quotient:
        return shared_quotient_text(loop, body);
      case Form::guarded:
        return format("  if (is_any_set({}, begin, end)) {{\n{}  }}\n", flags, over_items("#pragma omp simd"));
      case Form::sparse:
        return format(
            "  for (i64 at = begin; at < end; at += 64)\n"
            "  for (u64 rest = bits_of({} + at, end - at); rest != 0; rest &= rest - 1) {{\n"
            "    const i64 i = at + __builtin_ctzll(rest);\n{}  }}\n",
            flags, body);
      case Form::lockstep:
        break;
    }
    const auto inside = std::span(routine_.varying).subspan(loop.begin + 1, loop.end - loop.begin - 1);
    return format(
        "  __builtin_memset({0} + begin, 1, end - begin);\n  do {{\n{1}  }} while (is_any_set({0}, begin, end));\n",
        flags, over_items(std::ranges::any_of(inside, is_scalar) ? "" : "#pragma omp simd"));
  }

  std::string shared_quotient_text(const Loops::Loop& loop, const std::string& body) {
    const std::size_t after = loop.quotient + 1;
    const std::string quotient = taking(loop) + statements(loop.begin, after);
    return format(
        "  for (i64 at = begin; at < end; at += {0}) {{\n"
        "    i64 i = at + {0} - 1;\n    const u64 last = ({{\n{1}    {2}; }});\n    i = at;\n{1}"
        "    if ({2} == last && at + {0} <= end) {{\n{3}#pragma omp simd\n    for (i64 i = at; i < at + {0}; ++i) "
        "{{\n{4}    }}\n"
        "    }} else for (const i64 stop = at + {0} < end ? at + {0} : end; i < stop; ++i) {{\n{5}    }}\n  }}\n",
        1 << kQuotientHeight, quotient, variable(routine_.varying[loop.quotient].id), statements(after, loop.end),
        keeping(loop), body);
  }

  std::string statements(std::size_t begin, std::size_t end) {
    std::string text;
    for (std::size_t at = begin; at < end; ++at) text += statement(routine_.varying[at].id);
    return text;
  }

  std::string taking(const Loops::Loop& loop) {
    std::string text;
    for (const ir::Id id : loop.taken) {
      text += loops_.places[id] == Routine::kNoRegister ? statement(id)
                                                        : format("    {0} v{1} = kept{1}[i];\n", type_of(id), id);
    }
    return text;
  }

  [[nodiscard]] std::string keeping(const Loops::Loop& loop) const {
    std::string text;
    for (const ir::Id id : loop.kept) {
      const ir::Node& node = function_.nodes[id];
      text += format("    kept{}[i] = {};\n", id, variable(node.op == Op::when ? node.operands[0] : id));
    }
    return text;
  }

  /// What a loop does for item `i`.
  std::string item_text(const Loops::Loop& loop) {
    // The loop over the items takes the place of a region's first and last steps.
    const std::size_t skipped =
        loop.form == Form::vector || loop.form == Form::scalar || loop.form == Form::shared_quotient ? 0 : 1;
    std::string steps = statements(loop.begin + skipped, loop.end - skipped);
    if (loop.form == Form::guarded) {
      steps = format("    if (kept{}[i]) {{\n{}    }}\n", routine_.varying[loop.begin].id, steps);
    } else if (loop.form == Form::lockstep) {
      steps = format(
          "    boolean goes_on = 0;\n    if (kept{0}[i]) do {{\n{1}    goes_on = 1;\n    }} while (0);\n"
          "    kept{0}[i] = goes_on;\n",
          routine_.varying[loop.begin].id, steps);
    }
    return taking(loop) + steps + keeping(loop) + (&loop == &loops_.loops.back() ? results() : "");
  }

  [[nodiscard]] std::string results() const {
    std::string text = loops_.pacing_bytes == 0 ? "" : format("    ((u{}*)scratch)[i] = 0;\n", 8 * loops_.pacing_bytes);
    for (std::size_t f = 0; f < routine_.results.size(); ++f) {
      const ir::Id id = routine_.results[f];
      if (loops_.outputs[f].place != Routine::kNoRegister)
        text += format("    (({}*)out{})[i] = {};\n", type_of(id), f, variable(id));
    }
    return text;
  }

  [[nodiscard]] std::string spell(const ir::Node& node) const {
    switch (node.op) {
      case Op::index:
        return "first + i";
      case Op::parameter:
        return format("in{}[i]", node.number);
      case Op::argument:
      case Op::size:
        return spell_uniform(node);
      case Op::fault:
        return format("c->report(c->launch, {}, {}, {});", static_cast<int>(node.cause), variable(node.operands[0]),
                      variable(node.operands[1]));
      default:
        return spell_access(node);
    }
  }

  /// Item `position` of the array that starts at `origin`, or the node's member of it.
  [[nodiscard]] std::string item(const ir::Node& node, std::string_view origin, std::string_view position) const {
    return format("*({}*)({} + ({}) * {} + {})", ir::name_of(node.type), origin, position,
                  program_.slots[node.number].item_bytes, node.offset);
  }

  [[nodiscard]] std::string spell_access(const ir::Node& node) const {
    const ir::Slot& slot = program_.slots[node.number];
    const std::string buffer = format("buffer{}", node.number);
    const ir::Id value = node.operands[ir::kValueOperand];
    if (slot.role == ir::Role::scalar) return spell_uniform(node);
    if (slot.role == ir::Role::read) {
      constexpr std::array kShifts = {" - back", "", " + ahead"};
      const std::string position = format("first + i{}", kShifts.at(static_cast<std::size_t>(node.shift + 1)));
      return item(node, buffer, slot.reversed ? format("-1 - ({})", position) : position);
    }
    if (slot.role == ir::Role::write) {
      const auto output = std::ranges::find(loops_.outputs, node.number, [](auto& o) { return o.step.node.number; });
      const std::string origin = format("out{}", output - loops_.outputs.begin());
      return format("{} = {};", item(node, origin, slot.reversed ? "count - 1 - i" : "i"), variable(value));
    }

    const std::string index = variable(node.operands[ir::kIndexOperand]);
    const std::string place = item(node, buffer, index);
    const std::string in_range =
        ir::can_fault(node) ? format("is_in_range(c, {}, {}, size{})", static_cast<int>(node.cause), index, node.number)
                            : format("__builtin_expect({} < size{}, 1)", index, node.number);
    if (node.op == Op::store) return format("if ({}) {} = {};", in_range, place, variable(value));
    if (node.op == Op::load) return format("{} ? {} : {}", in_range, place, value == ir::kNone ? "0" : variable(value));
    return format("{} ? __atomic_fetch_add(&{}, {}, __ATOMIC_RELAXED) : 0", in_range, place, variable(value));
  }

  codegen::Printer& printer_;
  const ir::Program& program_;
  const ir::Function& function_;
  const Routine& routine_;
  const Loops& loops_;
};

}  // namespace

std::string tile_function(std::string_view name, codegen::Printer& printer, const ir::Program& program,
                          const ir::Function& function, const CompilableRoutine& routine) {
  return TileWriter(printer, program, function, routine).text(name);
}

std::string spell_uniform(const ir::Node& node) {
  const std::string_view type = ir::name_of(node.type);
  if (node.op == Op::argument) return format("from_bits_{}(c->arguments[{}])", type, node.number);
  if (node.op == Op::size) return format("c->buffers[{}].count", node.number);
  return format("*({0}*)(c->buffers[{1}].handle + c->buffers[{1}].offset)", type, node.number);
}

}  // namespace upsweep::cpu
