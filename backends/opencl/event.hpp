#pragma once

#include <chrono>
#include <future>

#include "backend/backend.hpp"
#include "opencl/api.hpp"

namespace upsweep::opencl {

/// A marker in a queue.
class Event final : public backend::Event {
 public:
  /// With no timer, the host's clock is read when the driver reports the event.
  Event(cl_command_queue queue, bool has_timer);

  [[nodiscard]] cl_event get() const { return event_.get(); }

  bool has_happened() override;
  void wait() override;
  double seconds_since(backend::Event& earlier) override;

 private:
  [[nodiscard]] std::chrono::nanoseconds time() const;

  OwnedEvent event_;
  std::shared_future<std::chrono::nanoseconds> host_time_;
};

}  // namespace upsweep::opencl
