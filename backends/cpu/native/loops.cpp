#include "cpu/native/loops.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "ir/prune.hpp"

namespace upsweep::cpu {
namespace {

using Action = Routine::Action;
using Form = Loops::Form;
using Loop = Loops::Loop;
using Step = Routine::Step;
using ir::Op;

/// Fewer steps than this cost less in a scalar loop than the trip through the scratch would.
constexpr std::ptrdiff_t kFewestVectorSteps = 4;
constexpr std::ptrdiff_t kFewestStepsBeforeSparse = 12;
constexpr std::size_t kFewestGuardedSteps = 24;
constexpr std::size_t kWeightOfScalarPiece = 14;
/// The processor overlaps shorter chains by itself, and four longer ones would not fit in its registers.
constexpr std::size_t kFewestPacedSteps = 11;
constexpr std::size_t kMostPacedSteps = 64;

bool is_leaf(const Step& step) {
  return step.action == Action::parameter || step.action == Action::index || step.reads_stream();
}

bool converts_float(const Step& step) { return step.node.op == Op::to_integer && ir::is_float(step.source); }

bool writes_member(const Step& step) {
  return step.action == Action::write_stream && step.stride != step.moves.item_bytes;
}

/// Whether it is a condition that never reaches memory, and so is as wide as what it tests.
bool is_mask(const Step& step, const Routine& routine) {
  return step.node.type == ir::Type::boolean && !ir::has_slot(step.node.op) && !is_leaf(step) &&
         std::ranges::count(routine.results, step.id) == 0;
}

/// GCC vectorises a reversed stream only in a loop that has no narrower type.
bool is_wide_and_reversed(const Step& step, const Routine& routine) {
  const auto is_narrower = [&](const Step& other) {
    return other.moves.item_bytes < step.moves.item_bytes && !is_mask(other, routine);
  };
  return step.reversed && step.stride == step.moves.item_bytes && std::ranges::any_of(routine.varying, is_narrower);
}

/// Whether what some scalar step of a `loop` gives reaches a step for which `is_sought(step, source)` holds.
template <class Sought>
bool scalar_step_reaches(std::span<const Step> steps, std::size_t node_count, const Sought& is_sought) {
  return std::ranges::any_of(steps, [&](const Step& source) {
    if (!is_scalar(source) || source.action == Action::loop) return false;
    std::vector<bool> follows(node_count);
    const auto takes_from_source = [&](const Step& step) {
      bool does = false;
      ir::for_each_operand(step.node, [&](ir::Id operand) { does |= operand == source.id || follows[operand]; });
      return does;
    };
    // A state of several values may pass it along for a turn or two.
    for (int turn = 0; turn < 3; ++turn) {
      for (const Step& step : steps) {
        if (!takes_from_source(step)) continue;
        if (is_sought(step, source)) return true;
        follows[step.action == Action::assign ? step.node.operands[0] : step.id] = true;
      }
    }
    return false;
  });
}

/// About how many cycles the step would save in a vector loop.
std::size_t weight_of(const Step& step) {
  if (step.action != Action::arithmetic || is_scalar(step) || step.node.op == Op::to_integer) return 0;
  return step.node.op == Op::divide || step.node.op == Op::sqrt ? 5 : 1;
}

/// For a `loop`, or a `when` with one inside.
Form form_with_loop(std::span<const Step> steps, std::size_t node_count) {
  std::size_t gain = 0;
  std::size_t loss = 0;
  for (const Step& step : steps) {
    if (ir::is_store(step.node.op)) return Form::scalar;
    gain += weight_of(step);
    if (is_scalar(step) && step.action != Action::loop) loss += kWeightOfScalarPiece;
  }
  // Turns that each wait for a read of the last, as in a search, are slow one after another, and quick side by side.
  const auto is_itself = [](const Step& step, const Step& source) { return &step == &source; };
  if (gain >= loss || scalar_step_reaches(steps, node_count, is_itself)) return Form::lockstep;
  const auto is_test = [](const Step& step, const Step& /*source*/) { return step.action == Action::test; };
  const bool is_lone = std::ranges::count(steps, Action::loop, &Step::action) == 1;
  return is_lone && scalar_step_reaches(steps, node_count, is_test) ? Form::probing : Form::scalar;
}

/// A loop for the step at `at`, with its region if it opens one.
Loop loop_at(const Routine& routine, std::size_t at) {
  const std::span steps = routine.varying;
  const Step& step = steps[at];
  const std::size_t end = (ir::opens_region(step.node.op) ? step.jump : at) + 1;
  const std::span region = steps.subspan(at, end - at);
  Form form = std::ranges::any_of(region, is_scalar) ? Form::scalar : Form::vector;
  if (std::ranges::count(region, Action::loop, &Step::action) != 0) form = form_with_loop(region, routine.node_count);
  if (step.action == Action::when && form == Form::scalar) form = Form::sparse;
  if (form == Form::vector && end - at >= kFewestGuardedSteps) form = Form::guarded;
  return {form, at, end, {}, {}};
}

bool is_plain(const Loop& loop) { return loop.form == Form::vector || loop.form == Form::scalar; }
bool is_when(const Loop& loop) { return loop.form == Form::guarded || loop.form == Form::sparse; }

/// The first loop and the last are plain, and so is the one before each `when`, which works out its condition.
std::vector<Loop> cut_into_loops(const Routine& routine) {
  const std::span steps = routine.varying;
  std::vector<Loop> loops = {{Form::vector, 0, 0, {}, {}}};
  const auto start_vector_loop = [&](std::size_t at) { loops.push_back({Form::vector, at, at, {}, {}}); };
  for (std::size_t at = 0; at < steps.size(); at = loops.back().end) {
    const Loop next = loop_at(routine, at);
    if (is_when(next) && !is_plain(loops.back())) start_vector_loop(at);
    if (is_plain(loops.back()) && (next.form == loops.back().form || is_leaf(steps[at]))) {
      loops.back().end = next.end;
    } else {
      loops.push_back(next);
    }
  }
  if (!is_plain(loops.back())) start_vector_loop(steps.size());
  return loops;
}

/// Says how much a vector loop would save. Steps that only lead to a fault do not count: in a scalar loop they are
/// behind a branch that is never taken.
class Work {
 public:
  Work(const ir::Function& function, std::span<const Step> steps)
      : steps_(steps), is_useful_(ir::live_nodes(ir::without_faults(function))) {}

  [[nodiscard]] bool is_vector_loop_below(const Loop& loop, std::ptrdiff_t limit) const {
    const auto counts = [&](const Step& step) {
      return is_useful_[step.id] && !is_leaf(step) && step.action != Action::copy && step.node.op != Op::to_integer;
    };
    const std::span steps = steps_.subspan(loop.begin, loop.end - loop.begin);
    // A float saturates as it is converted, which takes a scalar loop several branches.
    return loop.form == Form::vector &&
           std::ranges::count_if(steps, counts) + 4 * std::ranges::count_if(steps, converts_float) < limit;
  }

 private:
  std::span<const Step> steps_;
  std::vector<bool> is_useful_;
};

/// Soon after a gather, a `when` costs least as a branch in the gather's own loop.
void keep_branches_scalar(std::vector<Loop>& loops, const Work& work) {
  for (std::size_t at = 1; at < loops.size(); ++at) {
    if (loops[at].form != Form::sparse) continue;
    const bool skips_one = at > 1 && work.is_vector_loop_below(loops[at - 1], kFewestStepsBeforeSparse);
    if (loops[at - (skips_one ? 2 : 1)].form == Form::scalar) loops[at - 1].form = loops[at].form = Form::scalar;
  }
}

std::vector<Loop> join_short_loops(const std::vector<Loop>& loops, const Work& work) {
  const auto is_short = [&](const Loop& loop) { return work.is_vector_loop_below(loop, kFewestVectorSteps); };
  std::vector<Loop> joined;
  for (const Loop& loop : loops) {
    const bool joins =
        !joined.empty() && (joined.back().form == Form::scalar ? loop.form == Form::scalar || is_short(loop)
                                                               : loop.form == Form::scalar && is_short(joined.back()));
    if (joins) {
      joined.back().form = Form::scalar;
      joined.back().end = loop.end;
    } else {
      joined.push_back(loop);
    }
  }
  return joined;
}

/// A scalar loop widens an integer for nothing as it loads it.
void widen_late(std::vector<Loop>& loops, std::span<const Step> steps) {
  const auto widens = [](const Step& step) {
    return step.node.op == Op::to_integer && step.moves.item_bytes == 8 && !converts_float(step);
  };
  for (std::size_t at = 1; at < loops.size(); ++at) {
    Loop& before = loops[at - 1];
    if (before.form != Form::vector || loops[at].form != Form::scalar) continue;
    while (before.end > before.begin && widens(steps[before.end - 1])) loops[at].begin = --before.end;
  }
}

/// Gives each stream that is_wide_and_reversed a loop of its own.
std::vector<Loop> part_reversed_streams(const std::vector<Loop>& loops, const Routine& routine) {
  const std::span steps = routine.varying;
  std::vector<Loop> parted;
  for (const Loop& loop : loops) {
    parted.push_back(loop);
    for (std::size_t at = loop.begin; loop.form == Form::vector && at < loop.end; ++at) {
      if (!is_wide_and_reversed(steps[at], routine)) continue;
      parted.back().end = at;
      parted.push_back({Form::vector, at, at + 1, {}, {}});
      parted.push_back({Form::vector, at + 1, loop.end, {}, {}});
    }
  }
  return parted;
}

/// Where GCC sees arithmetic lead to neighbouring stores, it may fuse a multiply with alternating additions and
/// subtractions, even when told to fuse nothing. So structs are written by a loop that does nothing else.
void part_member_writes(std::vector<Loop>& loops, std::span<const Step> steps) {
  if (std::ranges::none_of(steps, writes_member)) return;
  const auto writes = std::ranges::find(steps, Action::write_stream, &Step::action);
  loops.back().end = static_cast<std::size_t>(writes - steps.begin());
  loops.push_back({Form::vector, loops.back().end, steps.size(), {}, {}});
}

void add_once(std::vector<ir::Id>& ids, ir::Id id) {
  if (std::ranges::find(ids, id) == ids.end()) ids.push_back(id);
}

/// Fills in what each loop takes and keeps.
void connect(std::vector<Loop>& loops, const Routine& routine) {
  const std::span steps = routine.varying;
  const bool stores_early = std::ranges::any_of(steps, [&](const Step& step) {
    if (step.action == Action::write_stream) return is_wide_and_reversed(step, routine);
    return step.action == Action::scatter || step.action == Action::atomic;
  });
  std::vector<Loop*> homes(routine.node_count);
  std::vector<bool> is_repeatable(routine.node_count);
  for (Loop& loop : loops) {
    const auto need = [&](ir::Id id) {
      if (homes[id] == nullptr || homes[id] == &loop) return;  // a uniform value has no home
      add_once(loop.taken, id);
      if (!is_repeatable[id]) add_once(homes[id]->kept, id);
    };
    for (const Step& step : steps.subspan(loop.begin, loop.end - loop.begin)) {
      homes[step.id] = &loop;
      is_repeatable[step.id] =
          is_leaf(step) && !(stores_early && step.reads_stream()) && !is_wide_and_reversed(step, routine);
      if (is_when(loop) && &step == &steps[loop.begin]) continue;
      ir::for_each_operand(step.node, need);
      if (step.action == Action::assign && homes[step.node.operands[0]] != &loop)
        add_once(loop.kept, step.node.operands[0]);
    }
    if (&loop == &loops.back()) {
      std::ranges::for_each(routine.results, need);
    } else if (is_when(*(&loop + 1))) {
      need(steps[loop.end].node.operands[0]);
      loop.kept.push_back(steps[loop.end].id);
    }
  }
}

}  // namespace

bool is_scalar(const Step& step) {
  const Op op = step.node.op;
  if (op == Op::divide) return !ir::is_float(step.node.type);
  if (op == Op::multiply_high) return step.moves.item_bytes == 8;
  if (converts_float(step)) return step.moves.item_bytes == 8 && std::string_view(instruction_set()) != "AVX3";
  if (step.action == Action::scatter) return step.node.operands[ir::kIndexOperand] != ir::kNone;  // see Legs
  return op == Op::remainder || op == Op::popcount || op == Op::leading_zeros || op == Op::loop ||
         step.action == Action::gather || ir::is_atomic(op) || op == Op::fault;
}

Loops::Loops(const ir::Function& function, const Routine& routine, std::size_t reserved) {
  const std::span steps = routine.varying;
  const Work work(function, steps);
  loops = cut_into_loops(routine);
  keep_branches_scalar(loops, work);
  loops = join_short_loops(loops, work);
  widen_late(loops, steps);
  part_member_writes(loops, steps);
  loops = part_reversed_streams(loops, routine);
  connect(loops, routine);

  const auto reserve = [this](std::size_t bytes) { return std::exchange(bytes_per_item, bytes_per_item + bytes); };
  const auto links = static_cast<std::size_t>(std::ranges::count_if(
      steps, [](const Step& step) { return !step.reads_stream() && step.node.op != Op::select; }));
  if (is_one_vector_loop() && links >= kFewestPacedSteps && links <= kMostPacedSteps) {
    const auto size_of = [&](const Step& step) { return is_mask(step, routine) ? 8 : step.moves.item_bytes; };
    pacing_bytes = size_of(std::ranges::min(steps, {}, size_of)) / 4;
  }
  reserve(pacing_bytes);
  places.assign(routine.node_count, Routine::kNoRegister);
  for (const Loop& loop : loops) {
    for (const ir::Id id : loop.kept) {
      if (places[id] == Routine::kNoRegister) places[id] = reserve(routine.step_of(id).moves.item_bytes);
    }
  }
  if (bytes_per_item != 0) reserve(1);  // flags are read 64 at a time, past their end
  bytes_before_outputs = bytes_per_item = std::max(bytes_per_item, reserved);

  for (const ir::Id id : routine.results) {
    const Step& step = routine.step_of(id);
    outputs.push_back(
        {step, step.action == Action::point_at_stream ? Routine::kNoRegister : reserve(step.moves.item_bytes)});
  }
  for (const Step& step : steps) {
    const auto is_of_same_slot = [&](const Output& output) { return output.step.node.number == step.node.number; };
    if (step.action == Action::write_stream && std::ranges::none_of(outputs, is_of_same_slot))
      outputs.push_back({step, reserve(step.stride)});
  }
}

}  // namespace upsweep::cpu
