// A block of items goes through a region together, as in the interpreter, with a mask for each `loop` and each `when`
// around one. The steps between those are pieces: vector loops, or scalar ones for the steps that need that.

#include "cpu/native/lockstep_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string_view>

namespace upsweep::cpu {
namespace {

using fmt::format;
using ir::Id;
using ir::Op;
using Step = Routine::Step;
using Steps = std::span<const Step>;

/// In a shorter `loop`, the masks and the trip through memory cost about as much as the steps.
constexpr std::size_t kFewestHeavySteps = 32;

/// Most probes of a hash table have ended by then, and a long walk is quicker alone.
constexpr int kProbingTurns = 2;

bool has_loop(Steps steps) { return std::ranges::count(steps, Routine::Action::loop, &Step::action) != 0; }

class LockstepWriter {
 public:
  LockstepWriter(const Speller& speller, const Routine& routine, const Loops& loops, const Loops::Loop& loop,
                 const std::function<std::string(const Step&)>& statement)
      : speller_(speller),
        routine_(routine),
        loops_(loops),
        loop_(loop),
        statement_(statement),
        all_(Steps(routine.varying).subspan(loop.begin, loop.end - loop.begin)) {}

  std::string text() {
    const std::string blocks = region(all_, "1");
    std::string arrays;
    for (const Id id : locals_) arrays += format("    {} lanes{}[64] = {{0}};\n", speller_.type_of(id), id);
    return format("  {{\n{}  FOR_EACH_BLOCK {{\n{}  }}\n  }}\n", arrays, blocks);
  }

 private:
  /// The first step, with its region if it opens one.
  [[nodiscard]] Steps first_of(Steps steps) const {
    if (!ir::opens_region(steps[0].node.op)) return steps.first(1);
    return {steps.data(), &routine_.varying[steps[0].jump] + 1};
  }

  std::string region(Steps steps, std::string_view outer_mask) {
    const Step& first = steps.front();
    const Steps inside = steps.subspan(1, steps.size() - 2);
    const std::string mask = format("flags{}[i - at]", first.id);
    const bool is_when = first.node.op == Op::when;
    const std::string entry = format(
        "    boolean flags{}[64];\n#pragma omp simd\n    for (i64 i = at; i < stop; ++i) {{\n{}    {} = {}{};\n    "
        "}}\n",
        first.id, taking(steps.first(1)), mask, outer_mask, is_when ? format(" & v{}", first.node.operands[0]) : "");
    const std::string live = format("bits_of(flags{}, stop - at)", first.id);
    if (is_when) return format("{}    if ({} != 0) {{\n{}    }}\n", entry, live, pieces(inside, mask));

    const auto size_of = [](const Step& step) { return step.moves.item_bytes; };
    const std::size_t widest = std::max<std::size_t>(size_of(std::ranges::max(steps, {}, size_of)), 4);
    const std::size_t bytes =
        std::ranges::any_of(inside, is_scalar) ? 4 : widest * (steps.size() < kFewestHeavySteps ? 2 : 1);
    const std::string limit = is_probing() ? format("turn++ < {} && ", kProbingTurns) : "";
    return format(
        "{0}    u64 live{1} = {2};\n"
        "    for (int turn = 0; {7}count_ones(live{1}) * VECTOR_BYTES >= least(VECTOR_BYTES, {3}) * 64; "
        "live{1} = {4}) {{\n{5}    }}\n"
        "    FOR_EACH_BIT(live{1}) {{\n{6}    }}\n",
        entry, first.id, outer_mask == "1" ? "first_bits(stop - at)" : live, bytes, live, pieces(inside, mask),
        item(steps, false), limit);
  }

  std::string pieces(Steps steps, std::string_view mask) {
    const auto needs_scalar = [](Steps some) { return std::ranges::any_of(some, is_scalar); };
    std::string text;
    while (!steps.empty()) {
      Steps piece = first_of(steps);
      if (has_loop(piece)) {
        text += region(piece, mask);
      } else {
        const bool is_vector = !needs_scalar(piece);
        while (piece.size() < steps.size()) {
          const Steps next = first_of(steps.subspan(piece.size()));
          if (has_loop(next) || needs_scalar(next) == is_vector) break;
          piece = steps.first(piece.size() + next.size());
        }
        text += is_vector ? vector_piece(piece, mask) : scalar_piece(piece, mask);
      }
      steps = steps.subspan(piece.size());
    }
    return text;
  }

  [[nodiscard]] bool is_probing() const { return loop_.form == Loops::Form::probing; }

  std::string scalar_piece(Steps steps, std::string_view mask) {
    const std::string items = is_probing()
                                  ? format("    FOR_EACH_BIT(bits_of({}, stop - at))", mask.substr(0, mask.find('[')))
                                  : format("#pragma GCC unroll 4\n    for (i64 i = at; i < stop; ++i) if ({})", mask);
    return format("{} {{\n{}    }}\n", items, item(steps, false));
  }

  /// Its steps are safe for any values, so only what it assigns is masked.
  std::string vector_piece(Steps steps, std::string_view mask) {
    const bool tests = std::ranges::count(steps, Routine::Action::test, &Step::action) != 0;
    return format("#pragma omp simd\n    for (i64 i = at; i < stop; ++i) {{\n    boolean is_on = {};\n{}{}    }}\n",
                  mask, item(steps, true), tests ? format("    {} = is_on;\n", mask) : "");
  }

  /// What the steps do for item `i`.
  std::string item(Steps steps, bool is_masked) {
    std::string text = taking(steps);
    std::set<Id> changed;
    for (const Step& step : steps) {
      const auto [a, b, c] = step.node.operands;
      if (is_masked && step.node.op == Op::test) {
        text += format("    is_on &= v{};\n", b);
      } else if (is_masked && step.node.op == Op::assign) {
        text += format("    v{0} = is_on ? v{1} : v{0};\n", a, b);
      } else {
        text += statement_(step);
      }
      if (step.node.op == Op::assign && !has(steps, a)) changed.insert(a);
    }
    for (const Step& step : all_) {
      if (has(steps, step.id)) continue;
      ir::for_each_operand(step.node, [&](Id operand) {
        if (has(steps, operand)) changed.insert(operand);
      });
    }
    for (const Id id : changed) text += format("    {} = v{};\n", place(id), id);
    return text;
  }

  std::string taking(Steps steps) {
    std::set<Id> needed;
    for (const Step& step : steps) {
      ir::for_each_operand(step.node, [&](Id operand) {
        const bool is_varying = has(all_, operand) || std::ranges::count(loop_.taken, operand) != 0;
        if (is_varying && !has(steps, operand) && !ir::opens_region(speller_.function.nodes[operand].op))
          needed.insert(operand);
      });
    }
    std::string text;
    for (const Id id : needed) {
      const bool is_repeated = !has(all_, id) && loops_.places[id] == Routine::kNoRegister;
      text += is_repeated ? speller_.statement(id) : format("    {} v{} = {};\n", speller_.type_of(id), id, place(id));
    }
    return text;
  }

  static bool has(Steps steps, Id id) { return std::ranges::find(steps, id, &Step::id) != steps.end(); }

  std::string place(Id id) {
    if (loops_.places[id] != Routine::kNoRegister) return format("kept{}[i]", id);
    locals_.insert(id);
    return format("lanes{}[i - at]", id);
  }

  const Speller& speller_;
  const Routine& routine_;
  const Loops& loops_;
  const Loops::Loop& loop_;
  const std::function<std::string(const Step&)>& statement_;
  Steps all_;
  std::set<Id> locals_;
};

}  // namespace

std::string lockstep_text(const Speller& speller, const Routine& routine, const Loops& loops, const Loops::Loop& loop,
                          const std::function<std::string(const Step&)>& statement) {
  return LockstepWriter(speller, routine, loops, loop, statement).text();
}

}  // namespace upsweep::cpu
