#include "calls/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "calls/access.hpp"

namespace upsweep::detail {
namespace {

/// More items than any device could get through. It keeps the kernels' index arithmetic far from overflow.
constexpr std::size_t kMostItems = std::size_t{1} << 44;

ir::Layout layout_of(const Step& step) {
  const backend::Lines& lines = step.lines;
  if (step.has_segments) return ir::Layout::segments;
  if (lines.count == 1) return ir::Layout::whole;
  return lines.stride == 1 ? ir::Layout::rows : ir::Layout::columns;
}

/// Also settles the slot's alignment and rights, which are part of the kernel's key.
backend::Binding bind(const Step& step, ir::Slot& slot, const View& view) {
  const backend::Lines& lines = step.lines;
  const std::size_t size = slot.item_bytes;
  const std::size_t offset = view.offset + (slot.reversed ? view.count * size : 0);
  const bool is_lone_result = !ir::stores_each_item(step.kind) && slot.role == ir::Role::write;
  if (ir::is_stream(slot.role) && !is_lone_result && !step.has_segments && offset % 16 == 0) {
    const bool are_lines_aligned = lines.count == 1 || (lines.stride == 1 && lines.length * size % 16 == 0);
    slot.aligned = are_lines_aligned ? ir::Alignment::each_line : ir::Alignment::start;
  }
  if (slot.role == ir::Role::scatter && slot.has_members && offset % 16 == 0) slot.aligned = ir::Alignment::start;
  slot.is_readable = !view.storage || view.storage->rights().kernels_read;
  return {view.storage ? view.storage->handle() : nullptr, offset, view.count};
}

void check_buffers(Trace& trace, ir::Kind kind) {
  for (const Access& access : trace.accesses()) check_device(access.view, trace.device());
  check_rights(trace.slots(), trace.accesses());
  // Only the whole call shows whether an overlap is one that is allowed.
  if (!trace.has_window()) check_overlaps(kind, trace.slots(), trace.accesses());
}

void check_seed(const Trace& trace, const Step& step, bool has_seed) {
  const bool is_exclusive = ir::is_exclusive(step.kind);
  if (step.has_segments) {
    if (!has_seed && (is_exclusive || step.has_empty_segments))
      throw Error(Errc::invalid_argument, std::string(kNoIdentity));
    return;
  }
  if (trace.inputs() == 0 && !ir::stores_each_item(step.kind) && trace.primitive() != Primitive::reduce) {
    throw Error(Errc::invalid_argument, "the input is empty, so it has no such item; check its size first");
  }
  if (!has_seed && (is_exclusive || trace.inputs() == 0)) {
    throw Error(Errc::invalid_argument,
                fmt::format("{}, and the operator has no known identity; pass an init after the operator",
                            is_exclusive ? "the first result combines no items" : "the input is empty"));
  }
}

void fill_in(Job& job, Trace& trace, const Step& step, backend::Binding* buffers) {
  const ir::Kind kind = step.kind;
  const backend::Lines& lines = step.lines;
  const auto slots = trace.slots();
  const auto accesses = trace.accesses();
  check_buffers(trace, kind);
  if (trace.outputs() == 0) return;

  promote_to_streams(slots, accesses);
  mark_lone_scatters(slots, accesses);
  for (std::size_t s = 0; s < slots.size(); ++s) {
    std::construct_at(buffers + s, bind(step, slots[s], accesses[s].view));
    if (slots.size() > ir::kMostBuffers) slots[s].repeats = accesses[s].repeats;
  }

  KernelCache::Handle kernel =
      trace.device().kernel({kind, layout_of(step), trace.nodes(), slots}, step.most_accumulator_bytes);
  if (ir::combines(kind)) check_seed(trace, step, kernel->has_seed);
  backend::Launch& launch = job.launch = {step.inputs,
                                          step.outputs,
                                          {1, step.inputs, 1, 0, lines.bins, lines.planes},
                                          {buffers, slots.size()},
                                          trace.arguments(),
                                          {},
                                          0};
  if (ir::orders(kind)) {
    launch.lines.length = std::max(step.inputs, step.outputs);
    launch.lines.kept = lines.kept;
    launch.is_in_place = is_in_place(slots, accesses);
  }
  if (kernel->has_lines) launch.lines = lines;
  if (kernel->has_lines && !step.has_segments) {
    launch.inputs = lines.length;
    launch.outputs = ir::stores_each_item(kind) ? lines.length : step.outputs / lines.count;
  }
  // No result may depend on an exclusive scan's last item, and a bad read there must not count.
  if (ir::is_exclusive(kind) && kernel->can_fault && !step.has_segments) launch.inputs = launch.outputs - 1;
  job.room = step.room;
  job.slots = slots;
  job.accesses = accesses;
  job.kernel = std::move(kernel);
}

}  // namespace

void refuse(const QueueState& queue, const Call& call, std::string_view cause) {
  queue.device().fail(name_of(call.primitive), Errc::invalid_argument, cause);
}

void check_sizes(const QueueState& queue, const Call& call, std::size_t expected, std::string_view hint) {
  if (const std::size_t size = std::max(call.inputs, expected == kAnySize ? 0 : expected); size > kMostItems) {
    refuse(
        queue, call,
        fmt::format("a size of {} items overflows the limit of 2^44; was a negative count converted to size_t?", size));
  }
  if (call.outputs == kAnySize || expected == kAnySize || call.outputs == expected) return;
  refuse(queue, call,
         fmt::format("the sizes differ: the input has {} items and the output has {}; give the output {}{}",
                     call.inputs, call.outputs, expected, hint));
}

std::size_t checked_outputs(const QueueState& queue, const Call& call) {
  const ir::Kind kind = kind_of(call.primitive);
  const bool is_exclusive = ir::is_exclusive(kind);
  const bool wants_total = is_exclusive && call.outputs != kAnySize && call.outputs == call.inputs + 1;
  const std::size_t outputs = ir::stores_each_item(kind) ? call.inputs + (wants_total ? 1 : 0) : 1;
  check_sizes(queue, call, outputs, is_exclusive ? ", or one more for the total" : "");
  return outputs;
}

// None of this is inside DeviceState::call, so that what the user's code throws passes through unchanged.
void record_stage(Trace& trace, const Call& call, Stage stage) {
  trace.begin(stage);
  trace.end_with(trace.invoke(call, stage, trace.parameters()));
}

void record_plainly(Trace& trace, const Call& call) {
  for (const Stage stage : {Stage::init, Stage::load, Stage::combine, Stage::store}) {
    if (stage != Stage::store && !ir::combines(kind_of(call.primitive))) continue;
    if (stage == Stage::init && !call.has_init) continue;
    record_stage(trace, call, stage);
  }
}

void validate(Trace& trace, ir::Kind kind) {
  trace.device().call(name_of(trace.primitive()), [&] { check_buffers(trace, kind); });
}

void prepare(Trace& trace, const Step& step, Job& job) {
  auto* const buffers =
      std::pmr::polymorphic_allocator(trace.memory()).allocate_object<backend::Binding>(trace.slots().size());
  trace.device().call(name_of(trace.primitive()), [&] { fill_in(job, trace, step, buffers); });
}

}  // namespace upsweep::detail
