#include "cpu/native/loops.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "cpu/native/shared_quotient.hpp"

namespace upsweep::cpu {
namespace {

using Action = Routine::Action;
using Form = Loops::Form;
using Loop = Loops::Loop;
using Step = Routine::Step;
using ir::Op;

constexpr std::size_t kMostSteps = 2000;
/// Fewer steps than this cost less in a scalar loop than the trip through the scratch would.
constexpr std::ptrdiff_t kFewestVectorSteps = 4;
constexpr std::ptrdiff_t kFewestStepsBeforeReport = 20;
constexpr std::size_t kFewestGuardedSteps = 24;
/// The processor overlaps shorter chains by itself, and four longer ones would not fit in its registers.
constexpr std::size_t kFewestPacedSteps = 12;
constexpr std::size_t kMostPacedSteps = 64;

bool is_leaf(const Step& step) {
  return step.action == Action::parameter || step.action == Action::index || step.reads_stream();
}

bool writes_member(const Step& step) {
  return step.action == Action::write_stream && step.stride != step.moves.item_bytes;
}

/// A loop for the step at `at`, with its region if it opens one.
Loop loop_at(const Routine& routine, std::size_t at) {
  if (const auto shared = shared_quotient_at(routine, at))
    return {Form::shared_quotient, at, shared->end, {}, {}, shared->quotient};
  const std::span steps = routine.varying;
  const Step& step = steps[at];
  const std::size_t end = (ir::opens_region(step.node.op) ? step.jump : at) + 1;
  Form form = std::ranges::any_of(steps.subspan(at, end - at), is_scalar) ? Form::scalar : Form::vector;
  if (step.action == Action::loop) form = Form::lockstep;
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

std::span<const Step> steps_of(const Loop& loop, std::span<const Step> steps) {
  return steps.subspan(loop.begin, loop.end - loop.begin);
}

bool has_fewer_steps(const Loop& loop, std::span<const Step> steps, std::ptrdiff_t limit) {
  return loop.form == Form::vector && std::ranges::count_if(steps_of(loop, steps), std::not_fn(is_leaf)) < limit;
}

/// A `when` that only reports a fault is a branch that is never taken. Soon after a gather, it costs least in the
/// gather's own loop.
void keep_reports_scalar(std::vector<Loop>& loops, std::span<const Step> steps) {
  const auto does_work = [](const Step& step) { return is_scalar(step) && step.node.op != Op::fault; };
  for (std::size_t at = 1; at < loops.size(); ++at) {
    if (loops[at].form != Form::sparse || std::ranges::any_of(steps_of(loops[at], steps), does_work)) continue;
    const bool skips_one = at > 1 && has_fewer_steps(loops[at - 1], steps, kFewestStepsBeforeReport);
    if (loops[at - (skips_one ? 2 : 1)].form == Form::scalar) loops[at - 1].form = loops[at].form = Form::scalar;
  }
}

std::vector<Loop> join_short_loops(const std::vector<Loop>& loops, std::span<const Step> steps) {
  const auto is_short = [&](const Loop& loop) { return has_fewer_steps(loop, steps, kFewestVectorSteps); };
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
  const bool scatters = std::ranges::any_of(
      steps, [](const Step& step) { return step.action == Action::scatter || step.action == Action::atomic_add; });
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
      is_repeatable[step.id] = is_leaf(step) && !(scatters && step.reads_stream());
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

bool only_moves_arrays(const Step& step) {
  const bool is_whole = step.stride == step.moves.item_bytes && !step.reversed && step.node.shift == 0;
  return step.action == Action::parameter || ((step.reads_stream() || step.action == Action::write_stream) && is_whole);
}

}  // namespace

bool is_scalar(const Step& step) {
  const Op op = step.node.op;
  if (op == Op::divide) return !ir::is_float(step.node.type);
  if (op == Op::multiply_high) return step.moves.item_bytes == 8;
  return op == Op::remainder || op == Op::popcount || op == Op::leading_zeros || op == Op::loop ||
         step.action == Action::gather || step.action == Action::scatter || op == Op::atomic_add || op == Op::fault;
}

Loops::Loops(const Routine& routine) {
  const std::span steps = routine.varying;
  if (routine.node_count > kMostSteps || std::ranges::all_of(steps, only_moves_arrays)) return;
  is_worth_compiling = true;
  loops = cut_into_loops(routine);
  keep_reports_scalar(loops, steps);
  loops = join_short_loops(loops, steps);
  part_member_writes(loops, steps);
  connect(loops, routine);
  for (Loop& loop : loops) {
    // Another division may share the steps that lead to the quotient, and those differ from item to item.
    const auto is_early = [&](ir::Id id) { return id < steps[loop.quotient].id; };
    if (loop.form == Form::shared_quotient && std::ranges::any_of(loop.kept, is_early)) loop.form = Form::scalar;
  }

  const auto reserve = [this](std::size_t bytes) { return std::exchange(bytes_per_item, bytes_per_item + bytes); };
  if (is_one_vector_loop() && steps.size() >= kFewestPacedSteps && steps.size() <= kMostPacedSteps) {
    const auto size_of = [](const Step& step) { return step.moves.item_bytes; };
    pacing_bytes = size_of(std::ranges::min(steps, {}, size_of)) / 4;
  }
  reserve(pacing_bytes);
  places.assign(routine.node_count, Routine::kNoRegister);
  for (const Loop& loop : loops) {
    if (loop.form == Form::lockstep) places[steps[loop.begin].id] = reserve(1);
    for (const ir::Id id : loop.kept) {
      if (places[id] == Routine::kNoRegister) places[id] = reserve(routine.step_of(id).moves.item_bytes);
    }
  }
  if (bytes_per_item != 0) reserve(1);  // flags are read 64 at a time, past their end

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
