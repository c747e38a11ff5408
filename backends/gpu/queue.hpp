// The part of a backend's Queue that all GPUs share: from a call to kernel launches.
#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include "backend/backend.hpp"
#include "gpu/device.hpp"
#include "gpu/launcher.hpp"

namespace upsweep::gpu {

/// One launch of one kernel.
struct Dispatch {
  const Module& module;
  std::size_t entry;
  std::size_t blocks;
  std::size_t threads;
  std::size_t shared_bytes;
  std::span<const std::byte> parameters;  ///< The first parameter, passed by value.
  std::span<void* const> memories;        ///< The handles that follow it. Some may be null.
  bool is_captured;
};

class Queue : public backend::Queue {
 public:
  void launch(const backend::Kernel& compiled, const backend::Launch& launch) final {
    const Kernel& kernel = device_.kernel_for(compiled, launch.lines);
    std::visit(
        [&](const auto& schedule) {
          launcher_.bind(kernel, schedule.plan(), launch);
          schedule.launch(launcher_);
        },
        kernel.schedule);
  }

  virtual void dispatch(const Dispatch& dispatch) = 0;
  /// It must not wait, and a graph must be able to capture it.
  void clear(void* handle, std::size_t bytes) override = 0;

 protected:
  explicit Queue(Device& device) : device_(device), launcher_(*this, device.host(), device.tuning()) {}

 private:
  Device& device_;
  Launcher launcher_;
};

}  // namespace upsweep::gpu
