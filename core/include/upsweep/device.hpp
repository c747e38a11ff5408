#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <string>
#include <string_view>
#include <upsweep/compiler.hpp>
#include <upsweep/detail/facts.hpp>
#include <vector>

namespace upsweep {

/// What a device is.
struct UPSWEEP_DETAIL_MODE_TAG DeviceInfo {
  std::string id;          ///< Such as "cuda:0". Device and UPSWEEP_BACKEND accept it.
  std::string name;        ///< As its vendor calls it.
  std::size_t memory = 0;  ///< In bytes.
  bool exact = true;       ///< Whether its floating-point results have the same bits as every other exact device's.
  bool has_double = true;  ///< Without it, work on `double` is `unsupported`.
  bool is_gpu = false;
};

/// Whether a backend can start on this machine.
struct UPSWEEP_DETAIL_MODE_TAG BackendInfo {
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

namespace detail {

inline DeviceFacts facts_of(const DeviceInfo& info) {
  return {info.id, info.name, info.memory, info.exact, info.has_double, info.is_gpu};
}

inline DeviceInfo info_of(const DeviceFacts& facts) {
  return {std::string(facts.id), std::string(facts.name), facts.memory, facts.exact, facts.has_double, facts.is_gpu};
}

inline void append_devices(const BackendFacts& backend, std::vector<DeviceInfo>& all) {
  for (std::size_t index = 0; index < backend.device_count; ++index) all.push_back(info_of(backend.devices[index]));
}

/// What `Device::info` has returned so far. The list only grows, and takes no lock that a fork could leave held.
struct UPSWEEP_DETAIL_MODE_TAG KeptInfo {
  DeviceInfo info;
  const KeptInfo* next;

  static inline std::atomic<const KeptInfo*> first = nullptr;

  static const DeviceInfo& of(const DeviceFacts& facts) try {
    for (const KeptInfo* head = first.load();;) {
      for (const KeptInfo* kept = head; kept != nullptr; kept = kept->next) {
        if (facts_of(kept->info) == facts) return kept->info;
      }
      const auto* const made = new KeptInfo{info_of(facts), head};
      if (first.compare_exchange_strong(head, made)) return made->info;
      delete made;
    }
  } catch (const std::bad_alloc&) {
    refuse_result_memory("Device::info");
  }
};

}  // namespace detail

/// Every usable device. This starts every backend that can start.
inline std::vector<DeviceInfo> devices() try {
  std::vector<DeviceInfo> all;
  for (std::size_t backend = 0; backend < detail::backend_count(); ++backend) {
    detail::append_devices(detail::backend_facts("devices", backend), all);
  }
  return all;
} catch (const std::bad_alloc&) {
  detail::refuse_result_memory("devices");
}

/// Every backend, in the order in which `auto` tries them, with its devices or the reason why it has none.
inline std::vector<BackendInfo> backends() try {
  std::vector<BackendInfo> all(detail::backend_count());
  for (std::size_t backend = 0; backend < all.size(); ++backend) {
    const detail::BackendFacts facts = detail::backend_facts("backends", backend);
    all[backend].name = facts.name;
    detail::append_devices(facts, all[backend].devices);
    all[backend].reason = facts.reason;
  }
  return all;
} catch (const std::bad_alloc&) {
  detail::refuse_result_memory("backends");
}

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

  /// These references stay valid until the process ends.
  [[nodiscard]] const DeviceInfo& info() const { return detail::KeptInfo::of(detail::device_facts(*state_)); }
  [[nodiscard]] UPSWEEP_DETAIL_MODE_TAG const std::string& id() const { return info().id; }
  [[nodiscard]] UPSWEEP_DETAIL_MODE_TAG const std::string& name() const { return info().name; }

  [[nodiscard]] Statistics statistics() const;
  /// Waits for the device's queues, and gives all cached memory back to the driver, so that other code can have it.
  void trim() const;

  [[nodiscard]] detail::DeviceState& state() const { return *state_; }

  friend bool operator==(const Device&, const Device&) = default;

 private:
  detail::DeviceState* state_;  // lives until the process ends
};

}  // namespace upsweep
