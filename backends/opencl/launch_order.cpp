#include "opencl/launch_order.hpp"

#include <cstddef>
#include <utility>

namespace upsweep::opencl {

std::vector<cl_event> LaunchOrder::predecessors(bool is_widest) {
  for (std::size_t p = pending_.size(); p-- != 0;) {
    const auto state =
        query<cl_int>(clGetEventInfo, pending_[p].launch.get(), cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
    if (state <= CL_COMPLETE) pending_.erase(pending_.begin() + static_cast<std::ptrdiff_t>(p));
  }
  pending_.reserve(pending_.size() + 1);
  std::vector<cl_event> events;
  for (const Pending& known : pending_) {
    if (is_widest || known.is_widest) events.push_back(known.launch.get());
  }
  return events;
}

void LaunchOrder::add(cl_command_queue queue, OwnedEvent launch, bool is_widest) noexcept {
  std::erase_if(pending_,
                [&](const Pending& known) { return is_widest || (known.queue == queue && !known.is_widest); });
  pending_.push_back({queue, std::move(launch), is_widest});  // `predecessors` made room
}

}  // namespace upsweep::opencl
