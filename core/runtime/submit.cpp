// The path of every primitive: trace, validate, find the kernel, launch.

#include <fmt/core.h>

#include <cstdint>
#include <upsweep/detail/recorder.hpp>

#include "runtime/access.hpp"
#include "runtime/queue_state.hpp"
#include "runtime/trace.hpp"

namespace upsweep::detail {
namespace {

/// More items than any device could get through. It keeps the kernels' index arithmetic far from overflow.
constexpr std::size_t kMostItems = std::size_t{1} << 44;

ir::Kind kind_of(Primitive primitive) {
  switch (primitive) {
    case Primitive::reduce:
      return ir::Kind::reduce;
    case Primitive::inclusive_scan:
      return ir::Kind::inclusive_scan;
    case Primitive::exclusive_scan:
      return ir::Kind::exclusive_scan;
    default:
      return ir::Kind::map;
  }
}

/// How many items the call stores, given the size of its output.
std::size_t checked_outputs(ir::Kind kind, std::size_t inputs, std::size_t given) {
  if (inputs > kMostItems) {
    throw Error(Errc::invalid_argument,
                fmt::format("a size of {} items overflows the limit of 2^44; was a negative count converted to size_t?",
                            inputs));
  }
  const std::size_t expected = kind == ir::Kind::reduce ? 1 : inputs;
  if (given == kAnySize) return expected;
  if (given == expected || (kind == ir::Kind::exclusive_scan && given == inputs + 1)) return given;
  throw Error(
      Errc::invalid_argument,
      fmt::format("the sizes differ: the input has {} items and the output has {}; give the output {}{}", inputs, given,
                  expected, kind == ir::Kind::exclusive_scan ? ", or one more for the total" : ""));
}

/// Also settles the slot's alignment, which is part of the kernel's key.
backend::Binding bind(ir::Kind kind, ir::Slot& slot, const View& view) {
  const std::size_t offset = view.offset + (slot.reversed ? view.count * ir::size_of(slot.type) : 0);
  const bool is_lone_result = kind == ir::Kind::reduce && slot.role == ir::Role::write;
  slot.aligned = ir::is_stream(slot.role) && !is_lone_result && offset % 16 == 0;
  return {view.storage ? view.storage->handle() : nullptr, offset, view.count};
}

void run(QueueState& queue, Primitive primitive, Trace& trace, std::size_t inputs, std::size_t outputs) {
  const ir::Kind kind = kind_of(primitive);
  const auto slots = trace.slots();
  const auto accesses = trace.accesses();
  for (const Access& access : accesses) check_device(access.view, queue.device());
  check_overlaps(kind, slots, accesses);
  if (outputs == 0) return;

  promote_to_streams(slots, accesses);
  std::pmr::vector<backend::Binding> buffers(slots.size(), trace.memory());
  for (std::size_t s = 0; s < slots.size(); ++s) buffers[s] = bind(kind, slots[s], accesses[s].view);

  const CachedKernel& kernel = queue.device().kernel({kind, trace.nodes(), slots});
  const bool is_exclusive = kind == ir::Kind::exclusive_scan;
  if (!kernel.has_seed && (is_exclusive || inputs == 0)) {
    throw Error(Errc::invalid_argument,
                fmt::format("{}, and the operator has no known identity; pass an init after the operator",
                            is_exclusive ? "the first result combines no items" : "the input is empty"));
  }
  // No result may depend on an exclusive scan's last item, and a bad read there must not count.
  if (is_exclusive && kernel.can_fault) inputs = outputs - 1;
  queue.launch(primitive, kernel, {inputs, outputs, buffers, trace.arguments(), {}, 0}, accesses);
}

}  // namespace

void submit(QueueState& queue, Primitive primitive, std::size_t inputs, std::size_t outputs, void (*trace)(const void*),
            const void* context) {
  DeviceState& device = queue.device();
  const std::string_view name = name_of(primitive);
  outputs = device.call(name, [&] { return checked_outputs(kind_of(primitive), inputs, outputs); });
  Trace recorded(device, primitive, inputs, outputs);
  trace(context);  // outside `call`, so that what the user's code throws passes through unchanged
  device.call(name, [&] { run(queue, primitive, recorded, inputs, outputs); });
}

}  // namespace upsweep::detail
