#include "opencl/module.hpp"

#include <algorithm>
#include <utility>

namespace upsweep::opencl {

Module::Module(Hardware hardware, OwnedProgram program, const gpu::Source& source)
    : program_(std::move(program)), orders_launches_(hardware.is_pocl()) {
  for (const char* name : source.entries) {
    entries_.push_back({create<OwnedKernel>("finding a kernel", clCreateKernel, program_.get(), name)});
    const auto threads = query<std::size_t>(clGetKernelWorkGroupInfo, entries_.back().kernel.get(), hardware.id,
                                            cl_kernel_work_group_info{CL_KERNEL_WORK_GROUP_SIZE});
    most_threads_ = std::min(most_threads_, threads);
  }
}

bool Module::enqueue(cl_command_queue queue, const gpu::Dispatch& dispatch) const {
  Entry& entry = entries_[dispatch.entry];
  cl_kernel kernel = entry.kernel.get();
  cl_uint position = 0;
  const auto pass = [&](std::size_t bytes, const void* value) {
    check(clSetKernelArg(kernel, position++, bytes, value), "passing an argument to a kernel");
  };
  const std::size_t items = dispatch.blocks * dispatch.threads;

  const std::scoped_lock lock(mutex_);
  pass(dispatch.parameters.size(), dispatch.parameters.data());
  for (void* const& memory : dispatch.memories) pass(sizeof memory, static_cast<const void*>(&memory));
  pass(std::max(dispatch.shared_bytes, sizeof(cl_uint4)), nullptr);  // a map needs none, but none is an error
  const bool is_widest = dispatch.blocks > entry.most_blocks;
  const std::vector<cl_event> earlier =
      orders_launches_ ? entry.order.predecessors(is_widest) : std::vector<cl_event>();
  cl_event launch = nullptr;
  check(
      clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &dispatch.threads, static_cast<cl_uint>(earlier.size()),
                             earlier.empty() ? nullptr : earlier.data(), orders_launches_ ? &launch : nullptr),
      "launching a kernel");
  if (orders_launches_) entry.order.add(queue, OwnedEvent(launch), is_widest);

  const bool is_extreme = is_widest || dispatch.blocks < entry.fewest_blocks;
  entry.fewest_blocks = std::min(entry.fewest_blocks, dispatch.blocks);
  entry.most_blocks = std::max(entry.most_blocks, dispatch.blocks);
  return is_extreme;
}

}  // namespace upsweep::opencl
