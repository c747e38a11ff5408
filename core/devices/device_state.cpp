#include "devices/device_state.hpp"

#include <chrono>
#include <cstdlib>
#include <set>
#include <tuple>
#include <utility>

#include "devices/fork.hpp"
#include "ir/packing.hpp"
#include "queue/queue_state.hpp"
#include "support/log.hpp"

namespace upsweep::detail {
namespace {

class LeasedMemory final : public backend::Memory {
 public:
  explicit LeasedMemory(std::shared_ptr<Storage> lease) : backend::Memory(lease->handle()), lease_(std::move(lease)) {}

 private:
  std::shared_ptr<Storage> lease_;
};

/// The devices on which the end of the process looks for faults.
struct Unchecked {
  ForkSafeMutex mutex;
  std::set<DeviceState*> devices;

  std::set<DeviceState*> take() {
    const std::scoped_lock lock(mutex);
    return std::exchange(devices, {});
  }
};

Unchecked& unchecked = *new Unchecked;  // it is used as the process ends

void check_faults() {
  try {
    for (DeviceState* const device : unchecked.take()) {
      if (device->is_inherited()) continue;
      for (const auto& queue : device->queues().all()) queue->find_faults_at_exit();
    }
    FaultBatch::report_all_unseen();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): an exception here would abort the process
  }
}

// This one is for the host. A forked child could find the lock held that `atexit` takes.
[[maybe_unused]] const int kChecking = std::atexit(check_faults);

}  // namespace

DeviceState::DeviceState(DeviceInfo info, backend::Backend& backend, backend::Home home, Vendor vendor)
    : info_(std::move(info)), vendor_(vendor) {
  device_ = backend.open(home, *this);  // last, as the backend may call back at once
}

DeviceState::~DeviceState() {
  queues_.reclaim();
  staging_.trim();
  if (!is_checked_at_exit_) return;
  const std::scoped_lock lock(unchecked.mutex);
  unchecked.devices.erase(this);
}

Statistics DeviceState::statistics() const {
  Statistics statistics{.kernels = kernel_count_, .compiled = compiled_};
  pool_.count(statistics);
  return statistics;
}

void DeviceState::fail(std::string_view name, Errc code, std::string_view cause) const {
  throw Error(code, fmt::format("upsweep::{} on {}: {}", name, info_.id, cause));
}

void DeviceState::fail(std::string_view name, const std::bad_alloc& failure) const {
  fail(name, Errc::out_of_memory, backend::out_of_host_memory(failure).what());
}

bool DeviceState::is_inherited() const { return !is_host() && drivers_are_inherited(); }

void DeviceState::refuse_after_fork() {
  throw Error(Errc::device_failure,
              "the device was started before this process was forked, and its driver does not survive a fork; fork "
              "first, or use the cpu backend in the child");
}

void DeviceState::reclaim(const QueueState* caller) {
  for (const auto& queue : queues_.all()) {
    if (queue.get() != caller) queue->drain(caller == nullptr);
  }
  queues_.reclaim();
  staging_.trim();
  pool_.trim();
}

// A device with a driver registers a handler, which so runs before any that the driver registered as it started.
void DeviceState::check_faults_at_exit() {
  if (is_checked_at_exit_) return;
  const std::scoped_lock lock(unchecked.mutex);
  unchecked.devices.insert(this);
  is_checked_at_exit_ = true;
  if (!is_host()) std::ignore = std::atexit(check_faults);
}

template <class Make>
auto DeviceState::with_room(const Make& make) {
  try {
    return make();
  } catch (const Error& error) {
    if (error.code() != Errc::out_of_memory) throw;
  }
  reclaim();
  Pool::trim_all();
  return make();
}

std::shared_ptr<Storage> DeviceState::allocate(std::size_t bytes, Purpose purpose) {
  queues_.collect();
  return with_room([&] { return pool_.take(bytes, purpose); });
}

std::shared_ptr<Storage> DeviceState::allocate_in_launch(std::size_t bytes) try {
  return pool_.take(bytes, Purpose::scratch);
} catch (const Error& error) {
  if (error.code() == Errc::out_of_memory) throw backend::ScratchShortage(error);
  throw;
}

std::unique_ptr<backend::Memory> DeviceState::allocate_scratch(std::size_t bytes) {
  return std::make_unique<LeasedMemory>(allocate_in_launch(bytes));
}

std::unique_ptr<backend::Memory> DeviceState::allocate_pinned(std::size_t bytes) {
  return with_room([&] { return device_->allocate_pinned(bytes); });
}

std::shared_ptr<QueueState> DeviceState::create_queue(std::optional<void*> lent) {
  queues_.collect();
  return queues_.add(std::make_shared<QueueState>(*this, with_room([&] { return device_->create_queue(lent); })));
}

KernelCache::Handle DeviceState::kernel(const ir::Tape& tape, std::size_t most_accumulator_bytes) {
  KernelCache::Handle entry = kernels_.entry(tape);
  if (!entry->ready.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(entry->building);
    if (!entry->ready) build(*entry, tape, most_accumulator_bytes);
  }
  return entry;
}

void DeviceState::build(CachedKernel& entry, const ir::Tape& tape, std::size_t most_accumulator_bytes) {
  const ir::Program program = ir::lower(tape);
  if (!info_.has_double && program.uses(ir::Type::f64)) {
    throw Error(Errc::unsupported, "this device has no double precision; use float, or another device");
  }
  const std::size_t accumulator_bytes = ir::bytes_of(program.fields);
  if (accumulator_bytes > most_accumulator_bytes) {
    throw Error(Errc::unsupported,
                fmt::format("the accumulator has {} bytes, and the limit is {}; use fewer or narrower fields",
                            accumulator_bytes, most_accumulator_bytes));
  }
  entry.kernel = with_room([&] { return device_->compile(program); });
  entry.has_seed = program.seed != ir::Seed::none;
  entry.can_fault = program.can_fault();
  entry.has_lines = program.layout != ir::Layout::whole;
  entry.ready = true;
  if (is_host()) {
    count_kernel(true);
    log("compiled a kernel for the interpreter");
  }
}

DiskCache& DeviceState::disk() {
  std::call_once(disk_opened_, [this] { disk_.emplace(disk_limit_); });
  return *disk_;  // NOLINT(bugprone-unchecked-optional-access)
}

std::string DeviceState::cached_binary(std::string_view key, const std::function<std::string()>& compile) {
  if (auto binary = disk().find(key)) {
    log("read a kernel from the disk cache");
    return std::move(*binary);
  }
  const auto start = std::chrono::steady_clock::now();
  std::string binary = compile();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  log(fmt::format("compiled a kernel in {:.0f} ms", time.count()));
  disk().store(key, binary);
  return binary;
}

void DeviceState::replace_binary(std::string_view key, std::string_view binary) { disk().store(key, binary); }

void DeviceState::count_kernel(bool was_compiled) {
  ++kernel_count_;
  if (was_compiled) ++compiled_;
}

void DeviceState::log(std::string_view message) { detail::log("{}: {}", info_.id, message); }

}  // namespace upsweep::detail
