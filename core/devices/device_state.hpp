#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <string_view>
#include <upsweep/device.hpp>
#include <upsweep/error.hpp>

#include "backend/backend.hpp"
#include "backend/shortage.hpp"
#include "cache/disk_cache.hpp"
#include "cache/kernel_cache.hpp"
#include "memory/cells.hpp"
#include "memory/pool.hpp"
#include "queue/queue_list.hpp"
#include "queue/staging.hpp"

namespace upsweep::detail {

class QueueState;

/// An open device. Outside tests it is never destroyed, so static Buffers and Queues may outlive anything.
class DeviceState final : private backend::Host {
 public:
  DeviceState(DeviceInfo info, backend::Backend& backend, backend::Home home, Vendor vendor);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;
  ~DeviceState() override;

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] Vendor vendor() const { return vendor_; }
  [[nodiscard]] NativeDevice native() const { return device_->native(); }
  [[nodiscard]] bool has_addresses() const { return device_->has_addresses(); }
  /// Whether the device is the host itself, where work ends before a call returns.
  [[nodiscard]] bool is_host() const { return vendor_ == Vendor::cpu; }
  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] backend::Device& backend() { return *device_; }
  [[nodiscard]] Pool& pool() { return pool_; }
  [[nodiscard]] Cells& cells() { return cells_; }
  [[nodiscard]] Staging& staging() { return staging_; }
  [[nodiscard]] QueueList& queues() { return queues_; }

  /// Runs the body of the public function `name`, and puts that name and this device's id on any error.
  template <class Body>
  decltype(auto) call(std::string_view name, Body&& body) const {
    try {
      if (is_inherited()) refuse_after_fork();
      return body();
    } catch (const Error& error) {
      fail(name, error.code(), error.what());
    } catch (const std::bad_alloc& failure) {
      fail(name, failure);
    }
  }

  [[noreturn]] void fail(std::string_view name, Errc code, std::string_view cause) const;
  [[noreturn]] void fail(std::string_view name, const std::bad_alloc& failure) const;

  /// Whether this process is a fork of the one that started the device's driver, which then cannot be used.
  [[nodiscard]] bool is_inherited() const;

  /// Destroys one of the backend's objects or, in a fork, abandons it to the parent.
  template <class T>
  void dispose(std::unique_ptr<T>& object) const {
    if (is_inherited()) std::ignore = object.release();
    object.reset();
  }

  /// Waits for the queues, which may hold buffers that their users have dropped, and frees all that is then idle. A
  /// `caller` has its own lock, and so passes over the queues that other threads are using.
  void reclaim(const QueueState* caller = nullptr);

  /// Has the end of the process look for errors that nobody has waited for, on the queues that are still alive.
  void check_faults_at_exit();

  /// If memory is short, these first reclaim what they can.
  std::shared_ptr<Storage> allocate(std::size_t bytes, Purpose purpose);
  std::unique_ptr<backend::Memory> allocate_pinned(std::size_t bytes);
  /// For a launch, which has its queue's lock. It throws ScratchShortage rather than wait for the queues.
  std::shared_ptr<Storage> allocate_in_launch(std::size_t bytes);

  std::shared_ptr<QueueState> create_queue(std::optional<void*> lent = {});

  /// The tape's kernel, compiled unless the cache has it.
  KernelCache::Handle kernel(const ir::Tape& tape, std::size_t most_accumulator_bytes);

 private:
  std::string cached_binary(std::string_view key, const std::function<std::string()>& compile) override;
  void replace_binary(std::string_view key, std::string_view binary) override;
  void count_kernel(bool was_compiled) override;
  std::unique_ptr<backend::Memory> allocate_scratch(std::size_t bytes) override;
  void log(std::string_view message) override;

  [[noreturn]] static void refuse_after_fork();
  template <class Make>
  auto with_room(const Make& make);
  DiskCache& disk();
  void build(CachedKernel& entry, const ir::Tape& tape, std::size_t most_accumulator_bytes);

  DeviceInfo info_;
  Vendor vendor_;
  std::unique_ptr<backend::Device> device_;
  KernelCache kernels_;
  Pool pool_{*this};
  Cells cells_{*this};
  Staging staging_{*this};

  QueueList queues_;
  std::atomic<bool> is_checked_at_exit_ = false;

  std::size_t disk_limit_ = disk_cache_limit();
  std::once_flag disk_opened_;
  std::optional<DiskCache> disk_;

  std::atomic<std::size_t> kernel_count_ = 0;
  std::atomic<std::size_t> compiled_ = 0;
};

}  // namespace upsweep::detail
