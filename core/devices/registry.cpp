// Starts backends when they are first asked for, and chooses among their devices.

#include "devices/registry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <ranges>
#include <upsweep/device.hpp>
#include <utility>

#include "backend/unusable_gpu.hpp"
#include "devices/device_state.hpp"
#include "devices/fork.hpp"
#include "devices/gpu_presence.hpp"
#include "devices/plugin.hpp"
#include "devices/selector.hpp"
#include "support/fork_delay.hpp"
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
      const ForkDelay delay;
      backend_ = vendor == Vendor::cpu ? backend::create_builtin() : load_plugin(name);
      info_.devices = backend_->devices();
      has_gpu_ = std::ranges::any_of(info_.devices, &DeviceInfo::is_gpu);
    } catch (const backend::UnusableGpu& error) {
      info_.reason = error.what();
      has_gpu_ = true;
    } catch (const Error& error) {
      info_.reason = error.what();
      const auto shown = shown_gpu(vendor, "/");
      has_gpu_ = shown.has_value();
      if (shown && !shown->obstacle.empty()) info_.reason += "; also, " + shown->obstacle;
    }
    for (std::size_t index = 0; index < info_.devices.size(); ++index) {
      info_.devices[index].id = fmt::format("{}:{}", name, index);
      facts_.push_back(facts_of(info_.devices[index]));
    }
  }

  [[nodiscard]] const BackendInfo& info() const { return info_; }
  [[nodiscard]] BackendFacts facts() const { return {info_.name, facts_.data(), facts_.size(), info_.reason}; }
  /// Whether a GPU is there for it, usable or not, that the user has not hidden.
  [[nodiscard]] bool has_wanted_gpu() const { return has_gpu_ && !gpus_are_hidden(vendor_); }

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
    if (vendor_ == Vendor::cpu) return host_state();
    // A fork need not wait for this lock, as check_fork turns the child away before it gets here.
    const std::scoped_lock lock(mutex_);
    const auto& usual = open_[{home.index, nullptr}];
    if (usual && usual->native().context == home.context) return *usual;
    auto& state = open_[{home.index, home.context}];
    if (state) return *state;
    const ForkDelay delay;
    state = std::make_unique<DeviceState>(info_.devices[home.index], *backend_, home, vendor_);
    return *state;
  }

  /// A forked child comes here too, so there is no lock. Threads that race each open the device, and one's is kept.
  DeviceState& host_state() {
    DeviceState* kept = host_;
    if (kept != nullptr) return *kept;
    auto made = std::make_unique<DeviceState>(info_.devices.front(), *backend_, backend::Home{}, vendor_);
    return host_.compare_exchange_strong(kept, made.get()) ? *made.release() : *kept;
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
  bool has_gpu_ = false;
  std::unique_ptr<backend::Backend> backend_;
  std::atomic<DeviceState*> host_ = nullptr;
  std::mutex mutex_;
  std::map<std::pair<std::size_t, void*>, std::unique_ptr<DeviceState>> open_;  // by Home
};

/// Never destroyed: a driver may have shut down by the time that static destructors run. A forked child finds no
/// lock held here: these statics are constant-initialised, and glibc starts an unfinished `call_once` again.
StartedBackend& started(std::size_t backend) {
  static constinit std::array<std::once_flag, kBackendNames.size()> once;
  static constinit std::array<StartedBackend*, kBackendNames.size()> all{};
  std::call_once(once[backend], [&] { all[backend] = new StartedBackend(static_cast<Vendor>(backend)); });
  return *all[backend];
}

/// Says, once in a process, why `auto` did not take a GPU. Otherwise the program would only be slow.
void warn_of_gpus(std::string reasons, const DeviceInfo& chosen) {
  static constinit std::atomic<bool> has_warned = false;
  if (reasons.empty() || has_warned.exchange(true)) return;
  std::ranges::replace(reasons, '\n', ' ');
  std::fprintf(stderr, "upsweep: passed over a GPU, and chose %s. %s. UPSWEEP_BACKEND=%s silences this.\n",
               chosen.id.c_str(), reasons.c_str(), chosen.id.c_str());
}

DeviceState& first_that_starts(std::string_view selector) {
  std::string reasons;
  std::string reasons_of_gpus;
  for (const Choice& choice : parse_selector(selector)) {
    StartedBackend& backend = started(choice.backend);
    try {
      DeviceState& device = backend.open(choice);
      log("chose {} ({})", device.info().id, device.info().name);
      warn_of_gpus(reasons_of_gpus, device.info());
      return device;
    } catch (const Error& error) {
      if (error.code() == Errc::invalid_argument) throw;  // a mistaken setting, which no other device would mend
      const std::string reason = fmt::format("{} cannot start: {}", kBackendNames[choice.backend], error.what());
      log("{}", reason);
      const auto add_to = [&](std::string& text) { text += (text.empty() ? "" : ". ") + reason; };
      add_to(reasons);
      if (choice.needs_gpu && backend.has_wanted_gpu()) add_to(reasons_of_gpus);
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
