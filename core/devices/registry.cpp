// Starts backends when they are first asked for, and chooses among their devices.

#include "devices/registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <ranges>
#include <upsweep/detail/ranks.hpp>
#include <upsweep/device.hpp>
#include <utility>

#include "devices/device_state.hpp"
#include "devices/fork.hpp"
#include "devices/plugin.hpp"
#include "devices/selector.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace upsweep {
namespace detail {
namespace {

class StartedBackend {
 public:
  explicit StartedBackend(Vendor vendor) : vendor_(vendor) {
    const std::string_view name = name_of(vendor);
    info_.name = name;
    try {
      check_fork();
      backend_ = vendor == Vendor::cpu ? backend::create_builtin() : load_plugin(name);
      info_.devices = backend_->devices();
    } catch (const Error& error) {
      info_.reason = error.what();
    }
    for (std::size_t index = 0; index < info_.devices.size(); ++index) {
      info_.devices[index].id = fmt::format("{}:{}", name, index);
      facts_.push_back(facts_of(info_.devices[index]));
    }
  }

  [[nodiscard]] const BackendInfo& info() const { return info_; }
  [[nodiscard]] BackendFacts facts() const { return {info_.name, facts_.data(), facts_.size(), info_.reason}; }

  DeviceState& open(const Choice& choice) {
    if (info_.devices.empty()) throw Error(Errc::no_device, info_.reason);
    if (choice.index >= info_.devices.size()) {
      throw Error(Errc::no_device, fmt::format("there is no device {}:{}; the last one is {}", info_.name, choice.index,
                                               info_.devices.back().id));
    }
    const std::size_t index = choice.needs_gpu ? first_exact_gpu() : choice.index;
    check_fork();
    return state_of({index});
  }

  DeviceState& device_of(void* queue) {
    if (info_.devices.empty()) throw Error(Errc::no_device, info_.reason);
    check_fork();
    return state_of(backend_->locate(queue));
  }

 private:
  /// Any other GPU would give other bits, so it must be asked for by name. A backend lists its GPUs first.
  [[nodiscard]] std::size_t first_exact_gpu() const {
    const auto found = std::ranges::find_if(info_.devices, [](auto& device) { return device.is_gpu && device.exact; });
    if (found != info_.devices.end()) return static_cast<std::size_t>(found - info_.devices.begin());
    const DeviceInfo& first = info_.devices.front();
    if (!first.is_gpu) throw Error(Errc::no_device, "it has no GPU");
    throw Error(Errc::no_device,
                fmt::format("the floats of {} are not exact; name {} to use it all the same", first.name, first.id));
  }

  DeviceState& state_of(backend::Home home) {
    const std::scoped_lock lock(mutex_);
    const auto& usual = open_[{home.index, nullptr}];
    if (usual && usual->native().context == home.context) return *usual;
    auto& state = open_[{home.index, home.context}];
    if (!state) state = std::make_unique<DeviceState>(info_.devices[home.index], *backend_, home, vendor_);
    return *state;
  }

  void check_fork() const {
    if (vendor_ == Vendor::cpu || claim_drivers()) return;
    throw Error(Errc::no_device,
                "this process was forked after a driver had started, and drivers do not survive a fork; fork first, or "
                "use the cpu backend in the child");
  }

  Vendor vendor_;
  BackendInfo info_;
  std::vector<DeviceFacts> facts_;  // views of info_.devices
  std::unique_ptr<backend::Backend> backend_;
  std::mutex mutex_;
  std::map<std::pair<std::size_t, void*>, std::unique_ptr<DeviceState>> open_;  // by Home
};

/// Never destroyed: a driver may have shut down by the time that static destructors run.
StartedBackend& started(std::size_t backend) {
  static std::array<std::once_flag, kBackendNames.size()> once;
  static std::array<StartedBackend*, kBackendNames.size()> all;
  std::call_once(once[backend], [&] { all[backend] = new StartedBackend(static_cast<Vendor>(backend)); });
  return *all[backend];
}

DeviceState& first_that_starts(std::string_view selector) {
  std::string reasons;
  for (const Choice& choice : parse_selector(selector)) {
    try {
      DeviceState& device = started(choice.backend).open(choice);
      log("chose {} ({})", device.info().id, device.info().name);
      return device;
    } catch (const Error& error) {
      if (error.code() == Errc::invalid_argument) throw;  // a mistaken setting, which no other device would mend
      const std::string reason = fmt::format("{} cannot start: {}", kBackendNames[choice.backend], error.what());
      log("{}", reason);
      reasons += (reasons.empty() ? "" : ". ") + reason;
    }
  }
  throw Error(Errc::no_device, reasons);
}

/// As DeviceState::call, before there is a device.
template <class Body>
decltype(auto) call(std::string_view name, const Body& body) try {
  return body();
} catch (const Error& error) {
  throw Error(error.code(), fmt::format("upsweep::{}: {}", name, error.what()));
} catch (const std::bad_alloc& failure) {
  backend::fail_without_device(name, failure);
}

DeviceState* choose(std::string_view name, std::string_view selector) {
  return call(name, [&] { return &first_that_starts(selector); });
}

}  // namespace

std::string_view name_of(Vendor vendor) { return kBackendNames.at(static_cast<std::size_t>(vendor)); }

DeviceFacts device_facts(const DeviceState& device) { return facts_of(device.info()); }

std::size_t backend_count() { return kBackendNames.size(); }

BackendFacts backend_facts(std::string_view name, std::size_t backend) {
  return call(name, [&] { return started(backend).facts(); });
}

void refuse_result_memory(std::string_view name) { backend::fail_without_device(name, std::bad_alloc()); }

Device device_in_turn(std::size_t turn) {
  const Device chosen;
  if (!chosen.info().is_gpu) return chosen;
  const auto& all = started(static_cast<std::size_t>(chosen.state().vendor())).info().devices;
  auto gpus =
      all | std::views::filter([&](auto& device) { return device.is_gpu && (device.exact || !chosen.info().exact); });
  const auto count = static_cast<std::size_t>(std::ranges::distance(gpus));
  return Device(std::ranges::next(gpus.begin(), static_cast<std::ptrdiff_t>(turn % count))->id);
}

DeviceState& device_of(Vendor vendor, void* queue) {
  return call(fmt::format("{}::wrap", name_of(vendor)),
              [&]() -> DeviceState& { return started(static_cast<std::size_t>(vendor)).device_of(queue); });
}

}  // namespace detail

std::string_view version() { return UPSWEEP_VERSION; }

Device::Device() : state_(detail::choose("Device, from UPSWEEP_BACKEND", detail::environment("UPSWEEP_BACKEND"))) {}

Device::Device(std::string_view name) : state_(detail::choose("Device", name)) {}

Statistics Device::statistics() const { return state_->statistics(); }

void Device::trim() const {
  state_->call("Device::trim", [&] { state_->reclaim(); });
}

}  // namespace upsweep
