#include "calls/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <ranges>
#include <utility>

#include "calls/access.hpp"

namespace upsweep::detail {
namespace {

/// The first-level cache gathers a smaller one, in any order.
constexpr std::uint64_t kFewestInMatrix = 1024;

ir::Layout layout_of(const Step& step) {
  const backend::Lines& lines = step.lines;
  if (step.has_segments) return ir::Layout::segments;
  if (lines.count == 1) return ir::Layout::whole;
  return lines.stride == 1 ? ir::Layout::rows : ir::Layout::columns;
}

/// Whether each 16 bytes of the items, in their order, lie together and start on such a boundary.
bool are_runs_aligned(const Footprint& footprint, std::size_t start, std::size_t item_bytes) {
  const auto is_whole = [&](std::int64_t items) { return static_cast<std::size_t>(items) * item_bytes % 16 == 0; };
  const Axis inner = footprint.axes.back();
  return (start + static_cast<std::size_t>(footprint.offset) * item_bytes) % 16 == 0 &&
         (is_whole(1) || (inner.stride == 1 && is_whole(inner.extent))) &&
         std::ranges::all_of(footprint.axes.first(footprint.axes.size() - 1), is_whole, &Axis::stride);
}

ir::Alignment alignment_of(const Step& step, ir::Layout layout, const ir::Slot& slot, const Access& access,
                           std::size_t offset) {
  const backend::Lines& lines = step.lines;
  const bool is_lone_result = !ir::stores_each_item(step.kind) && ir::is_written(slot.role);
  const bool is_strided = slot.strided != ir::Strided::no;
  // These move single items.
  const bool is_indexed = slot.role == ir::Role::gather || slot.role == ir::Role::scatter;
  if ((is_indexed && slot.has_members && !is_strided) || slot.strided == ir::Strided::across)
    return offset % 16 == 0 ? ir::Alignment::start : ir::Alignment::nothing;
  const bool is_aligned = is_strided ? are_runs_aligned(*access.footprint, offset, slot.item_bytes)
                                     : ir::is_stream(slot.role) && offset % 16 == 0;
  if (!is_aligned) return ir::Alignment::nothing;
  if (is_lone_result || step.has_segments) return slot.has_members ? ir::Alignment::start : ir::Alignment::nothing;
  const bool are_lines_aligned =
      layout == ir::Layout::whole || (lines.stride == 1 && lines.length * slot.item_bytes % 16 == 0);
  return are_lines_aligned ? ir::Alignment::each_line : ir::Alignment::start;
}

/// Also settles the slot's alignment and rights, which are part of the kernel's key.
backend::Binding bind(const Step& step, ir::Layout layout, ir::Slot& slot, const Access& access) {
  const View& view = access.view;
  const std::size_t offset = view.offset + (slot.reversed ? view.count * slot.item_bytes : 0);
  slot.aligned = alignment_of(step, layout, slot, access, offset);
  slot.is_readable = !view.storage || view.storage->rights().kernels_read;
  return {view.storage ? view.storage->handle() : nullptr, offset, view.count};
}

/// The columns along which the items lie end to end, if those in a row do not.
std::optional<backend::Lines> columns_of(const Footprint& footprint, std::size_t items) {
  if (std::abs(footprint.axes.back().stride) <= 1) return std::nullopt;
  std::uint64_t stride = 1;
  for (const Axis axis : footprint.axes | std::views::reverse) {
    const auto length = static_cast<std::uint64_t>(axis.extent);
    if (axis.stride == 1 && length * stride >= kFewestInMatrix) return backend::Lines{items / length, length, stride};
    stride *= length;
  }
  return std::nullopt;
}

/// Gives a map the columns of its first slot that has any, and marks those that have the same.
void find_columns(Trace& trace, Step& step) {
  for (std::size_t s = 0; s < trace.slots().size(); ++s) {
    if (trace.slots()[s].strided == ir::Strided::no) continue;
    const auto columns = columns_of(*trace.accesses()[s].footprint, step.outputs);
    if (!columns || (step.lines.count != 1 && step.lines != columns)) continue;
    step.lines = *columns;
    trace.slots()[s].strided = ir::Strided::across;
  }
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
  const bool is_reduce = step.is_totals || trace.primitive() == Primitive::reduce;
  if (trace.inputs() == 0 && !ir::stores_each_item(step.kind) && !is_reduce)
    throw Error(Errc::invalid_argument, "the input is empty, so it has no such item; check its size first");
  if (!has_seed && (is_exclusive || trace.inputs() == 0)) {
    throw Error(Errc::invalid_argument,
                fmt::format("{}, and the operator has no known identity; pass an init after the operator",
                            is_exclusive ? "the first result combines no items" : "the input is empty"));
  }
}

void fill_in(Job& job, const Trace& trace, const Recording& recording, const Step& step, backend::Binding* buffers) {
  const ir::Kind kind = step.kind;
  const backend::Lines& lines = step.lines;
  const auto slots = recording.slots;
  const auto accesses = recording.accesses;
  for (std::size_t s = 0; s < slots.size(); ++s) {
    std::construct_at(buffers + s, bind(step, recording.layout, slots[s], accesses[s]));
    if (slots.size() > ir::kMostBuffers) slots[s].repeats = accesses[s].repeats;
  }

  KernelCache::Handle kernel =
      trace.device().kernel({kind, recording.layout, recording.nodes, slots}, step.most_accumulator_bytes);
  if (ir::combines(kind)) check_seed(trace, step, kernel->has_seed);
  backend::Launch& launch = job.launch = {step.inputs,
                                          step.outputs,
                                          {1, step.inputs, 1, 0, lines.bins, lines.planes},
                                          {buffers, slots.size()},
                                          recording.arguments,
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
    launch.outputs = step.outputs / lines.count;
  }
  // No result may depend on an exclusive scan's last item, and a bad read there must not count.
  if (ir::is_exclusive(kind) && kernel->can_fault && !step.has_segments) launch.inputs = launch.outputs - 1;
  job.inputs = step.inputs;
  job.outputs = step.outputs;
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

void settle_roles(Trace& trace) {
  promote_to_streams(trace.slots(), trace.accesses());
  mark_lone_scatters(trace.slots(), trace.accesses());
}

void prepare(Trace& trace, const Step& step, Job& job) {
  validate(trace, step.kind);
  if (trace.outputs() == 0) return;
  settle_roles(trace);
  const auto prepare_as = [&](const Step& taken) {
    prepare(trace, {layout_of(taken), trace.nodes(), trace.slots(), trace.accesses(), trace.arguments()}, taken, job);
  };
  const auto is_strided = [](const ir::Slot& slot) { return slot.strided != ir::Strided::no; };
  if (ir::loads(step.kind) || trace.has_count() || std::ranges::none_of(trace.slots(), is_strided)) {
    prepare_as(step);
    return;
  }
  Step by_columns = step;
  find_columns(trace, by_columns);
  prepare_as(by_columns);
}

void prepare(Trace& trace, const Recording& recording, const Step& step, Job& job) {
  auto* const buffers =
      std::pmr::polymorphic_allocator(trace.memory()).allocate_object<backend::Binding>(recording.slots.size());
  trace.device().call(name_of(trace.primitive()), [&] { fill_in(job, trace, recording, step, buffers); });
}

}  // namespace upsweep::detail
