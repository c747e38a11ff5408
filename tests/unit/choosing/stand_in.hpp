// A backend that can be listed and opened, and no more. An environment variable says how it behaves.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "backend/backend.hpp"
#include "backend/unusable_gpu.hpp"
#include "support/text.hpp"

namespace upsweep::test {

/// A stand-in that stalls first writes a byte here.
inline constexpr int kStallDescriptor = 100;

class StandInDevice final : public backend::Device {
  std::unique_ptr<backend::Memory> allocate(std::size_t /*bytes*/) override { std::abort(); }
  std::unique_ptr<backend::Queue> create_queue(std::optional<void*> /*lent*/) override { std::abort(); }
  std::unique_ptr<backend::Kernel> compile(const ir::Program& /*program*/) override { std::abort(); }
};

class StandIn : public backend::Backend {
 public:
  explicit StandIn(const char* variable) : variable_(variable) {}

  std::vector<DeviceInfo> devices() override {
    if (is("stalls at the start")) stall();
    if (is("unusable")) throw backend::UnusableGpu("the driver is too old;\nupdate it");
    const DeviceInfo inexact{.id = "", .name = "Small", .exact = false, .is_gpu = true};
    const DeviceInfo exact{.id = "", .name = "Large", .is_gpu = !is("no GPU")};
    if (is("inexact")) return {inexact};
    return is("inexact and exact") ? std::vector{inexact, exact} : std::vector{exact};
  }

  std::unique_ptr<backend::Device> open(backend::Home /*home*/, backend::Host& /*host*/) override {
    if (is("stalls as it opens")) stall();
    if (is("busy")) throw Error(Errc::device_failure, "another process has the GPU; end it");
    return std::make_unique<StandInDevice>();
  }

 private:
  [[nodiscard]] bool is(std::string_view behaviour) const { return detail::environment(variable_) == behaviour; }

  [[noreturn]] static void stall() {
    if (write(kStallDescriptor, "", 1) != 1) std::abort();
    for (;;) pause();
  }

  const char* variable_;
};

}  // namespace upsweep::test
