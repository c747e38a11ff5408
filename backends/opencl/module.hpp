#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/queue.hpp"
#include "opencl/api.hpp"
#include "opencl/launch_order.hpp"

namespace upsweep::opencl {

class Module final : public gpu::Module {
 public:
  Module(Hardware hardware, OwnedProgram program, const gpu::Source& source);

  [[nodiscard]] std::size_t most_threads() const override { return most_threads_; }

  /// Any number of threads may call this at once. Returns whether the launch is the kernel's smallest or largest yet.
  bool enqueue(cl_command_queue queue, const gpu::Dispatch& dispatch) const;

 private:
  struct Entry {
    OwnedKernel kernel;
    std::size_t fewest_blocks = SIZE_MAX;
    std::size_t most_blocks = 0;
    LaunchOrder order = {};
  };

  OwnedProgram program_;
  bool orders_launches_;
  std::size_t most_threads_ = SIZE_MAX;
  /// A kernel's arguments are its own state, from when they are set until it is enqueued.
  mutable std::mutex mutex_;
  mutable std::vector<Entry> entries_;
};

}  // namespace upsweep::opencl
