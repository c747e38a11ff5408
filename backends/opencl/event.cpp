#include "opencl/event.hpp"

#include <memory>
#include <tuple>

namespace upsweep::opencl {
namespace {

using Promise = std::promise<std::chrono::nanoseconds>;

void read_host_clock(cl_event /*event*/, cl_int /*state*/, void* promise) {
  const std::unique_ptr<Promise> owned(static_cast<Promise*>(promise));
  owned->set_value(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace

Event::Event(cl_command_queue queue, bool has_timer) {
  cl_event marker = nullptr;
  check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker), "recording an event");
  event_.reset(marker);
  if (has_timer) return;

  auto promise = std::make_unique<Promise>();
  host_time_ = promise->get_future();
  check(clSetEventCallback(marker, CL_COMPLETE, read_host_clock, promise.get()), "recording an event");
  std::ignore = promise.release();  // the callback owns it, and may outlive this
}

bool Event::has_happened() {
  const auto state = query<cl_int>(clGetEventInfo, get(), cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
  if (state < 0) check(state, "running the work before an event");
  return state == CL_COMPLETE;
}

void Event::wait() {
  cl_event marker = get();
  check(clWaitForEvents(1, &marker), "waiting for an event");
}

double Event::seconds_since(backend::Event& earlier) {
  if (host_time_.valid() != static_cast<Event&>(earlier).host_time_.valid()) {
    throw Error(Errc::invalid_argument,
                "only one event is of a queue with CL_QUEUE_PROFILING_ENABLE, so their clocks differ; record both on "
                "one queue");
  }
  return std::chrono::duration<double>(time() - static_cast<Event&>(earlier).time()).count();
}

std::chrono::nanoseconds Event::time() const {
  if (host_time_.valid()) return host_time_.get();
  return std::chrono::nanoseconds(
      query<cl_ulong>(clGetEventProfilingInfo, get(), cl_profiling_info{CL_PROFILING_COMMAND_END}));
}

}  // namespace upsweep::opencl
