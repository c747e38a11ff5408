#include "opencl/queue.hpp"

#include <fmt/core.h>

#include <utility>

#include "gpu/queue.hpp"
#include "opencl/event.hpp"
#include "opencl/module.hpp"

namespace upsweep::opencl {
namespace {

bool is_profiled(cl_command_queue queue) {
  return (query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, cl_command_queue_info{CL_QUEUE_PROPERTIES}) &
          CL_QUEUE_PROFILING_ENABLE) != 0;
}

/// A transfer is an invalid operation only where the buffer's flags keep the host out.
void check_transfer(cl_int status, const char* action, const char* flag) {
  if (status == CL_INVALID_OPERATION) {
    throw Error(Errc::invalid_argument,
                fmt::format("the buffer wraps memory that is {} or CL_MEM_HOST_NO_ACCESS; transfer through another "
                            "buffer, with up::map between the two",
                            flag));
  }
  check(status, action);
}

class Queue final : public gpu::Queue {
 public:
  Queue(gpu::Device& device, Hardware hardware, OwnedQueue queue)
      : gpu::Queue(device),
        queue_(std::move(queue)),
        has_timer_(hardware.get<std::size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION) != 0 && is_profiled(queue_.get())),
        compiles_at_launch_(hardware.is_pocl()),
        finishes_by_event_(hardware.is_rusticl()) {}

  void start_write(void* handle, std::size_t offset, const void* source, std::size_t bytes) override {
    enqueue_write(CL_FALSE, handle, offset, source, bytes);
    flush();
  }

  void start_read(void* handle, std::size_t offset, void* destination, std::size_t bytes) override {
    enqueue_read(CL_FALSE, handle, offset, destination, bytes);
    flush();
  }

  // A blocking write promises only that the source may be reused, and another queue may read the buffer next.
  void write(void* handle, std::size_t offset, const void* source, std::size_t bytes) override {
    enqueue_write(CL_TRUE, handle, offset, source, bytes);
    finish();
  }

  void read(void* handle, std::size_t offset, void* destination, std::size_t bytes) override {
    enqueue_read(CL_TRUE, handle, offset, destination, bytes);
  }

  void finish() override {
    if (finishes_by_event_) record()->wait();
    check(clFinish(queue_.get()), "waiting for the queue");
  }

  std::unique_ptr<backend::Event> record() override {
    auto event = std::make_unique<Event>(queue_.get(), has_timer_);
    flush();
    return event;
  }

  void wait(backend::Event& event) override {
    cl_event marker = static_cast<Event&>(event).get();
    check(clEnqueueBarrierWithWaitList(queue_.get(), 1, &marker, nullptr), "ordering after an event");
  }

  [[nodiscard]] void* native() const override { return queue_.get(); }

  void run_native(const std::function<void(void*)>& enqueue) override {
    enqueue(native());
    flush();
  }

 private:
  void enqueue_write(cl_bool blocks, void* handle, std::size_t offset, const void* source, std::size_t bytes) {
    check_transfer(clEnqueueWriteBuffer(queue_.get(), static_cast<cl_mem>(handle), blocks, offset, bytes, source, 0,
                                        nullptr, nullptr),
                   "copying to the device", "CL_MEM_HOST_READ_ONLY");
  }

  void enqueue_read(cl_bool blocks, void* handle, std::size_t offset, void* destination, std::size_t bytes) {
    check_transfer(clEnqueueReadBuffer(queue_.get(), static_cast<cl_mem>(handle), blocks, offset, bytes, destination, 0,
                                       nullptr, nullptr),
                   "copying from the device", "CL_MEM_HOST_WRITE_ONLY");
  }

  void clear(void* handle, std::size_t bytes) override {
    const cl_uint zero = 0;
    check(clEnqueueFillBuffer(queue_.get(), static_cast<cl_mem>(handle), &zero, sizeof zero, 0, bytes, 0, nullptr,
                              nullptr),
          "clearing memory");
  }

  void dispatch(const gpu::Dispatch& dispatch) override {
    const bool is_extreme = static_cast<const Module&>(dispatch.module).enqueue(queue_.get(), dispatch);
    flush();
    // PoCL makes machine code on its own threads when a kernel first runs on a small grid, or on a large one. If the
    // process exited meanwhile, the compiler's statics would be destroyed under it.
    if (is_extreme && compiles_at_launch_) finish();
  }

  /// Until then a driver may hold commands back, and another queue would wait for them for ever.
  void flush() { check(clFlush(queue_.get()), "starting the queue's work"); }

  OwnedQueue queue_;
  bool has_timer_;
  bool compiles_at_launch_;
  bool finishes_by_event_;  ///< In Mesa 22, clFinish does not wait for work that was flushed before it.
};

}  // namespace

std::unique_ptr<backend::Queue> open_queue(gpu::Device& device, Hardware hardware, OwnedQueue queue) {
  return std::make_unique<Queue>(device, hardware, std::move(queue));
}

}  // namespace upsweep::opencl
