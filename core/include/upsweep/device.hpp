#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <upsweep/compiler.hpp>
#include <vector>

namespace upsweep {
namespace detail {
class DeviceState;
}

/// What a device is.
struct DeviceInfo {
  std::string id;          ///< Such as "cuda:0". Device and UPSWEEP_BACKEND accept it.
  std::string name;        ///< As its vendor calls it.
  std::size_t memory = 0;  ///< In bytes.
  bool exact = true;       ///< Whether its floating-point results have the same bits as every other exact device's.
  bool has_double = true;  ///< Without it, work on `double` is `unsupported`.
  bool is_gpu = false;
};

/// Whether a backend can start on this machine.
struct BackendInfo {
  std::string name;  ///< "cuda", "hip", "opencl" or "cpu".
  std::vector<DeviceInfo> devices;
  std::string reason;  ///< Why there is no device. Empty if there is one.
};

/// What this process has done on a device.
struct Statistics {
  std::size_t kernels = 0;        ///< Distinct kernels.
  std::size_t compiled = 0;       ///< Those that were compiled rather than read from disk.
  std::size_t allocations = 0;    ///< Allocations from the device's driver, for buffers and for scratch.
  std::size_t scratch_bytes = 0;  ///< Device memory that the library now holds for its own use.
  std::size_t cached_bytes = 0;   ///< Device memory that nothing uses, and is kept for later allocations.
};

/// Every usable device. This starts every backend that can start.
UPSWEEP_EXPORT std::vector<DeviceInfo> devices();

/// Every backend, in the order in which `auto` tries them, with its devices or the reason why it has none.
UPSWEEP_EXPORT std::vector<BackendInfo> backends();

/// The library's version, such as "2.0.0".
UPSWEEP_EXPORT std::string_view version();

/// A shared handle to a device.
class UPSWEEP_EXPORT Device {
 public:
  /// The device that UPSWEEP_BACKEND names, else the best one.
  Device();

  /// Takes what UPSWEEP_BACKEND does: "auto", "cuda", "opencl:1", or a list such as "hip, cpu".
  /// Throws `invalid_argument` for any other text, and `no_device` if nothing that it names can start.
  explicit Device(std::string_view name);

  explicit Device(detail::DeviceState& state) : state_(&state) {}

  [[nodiscard]] const DeviceInfo& info() const;
  [[nodiscard]] const std::string& id() const { return info().id; }
  [[nodiscard]] const std::string& name() const { return info().name; }
  [[nodiscard]] Statistics statistics() const;
  /// Waits for the device's queues, and gives all cached memory back to the driver, so that other code can have it.
  void trim() const;

  [[nodiscard]] detail::DeviceState& state() const { return *state_; }

  friend bool operator==(const Device&, const Device&) = default;

 private:
  detail::DeviceState* state_;  // lives until the process ends
};

}  // namespace upsweep
