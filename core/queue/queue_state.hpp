#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <upsweep/detail/recorder.hpp>

#include "backend/backend.hpp"
#include "calls/access.hpp"
#include "calls/primitive.hpp"
#include "devices/device_state.hpp"
#include "queue/fault_log.hpp"
#include "queue/graph_pins.hpp"
#include "queue/retention.hpp"
#include "support/robust_mutex.hpp"

namespace upsweep::detail {

/// A temporary that a later step of the call will fill.
struct Room {
  std::shared_ptr<Storage> storage;
  std::size_t bytes = 0;
};

/// One kernel's work, checked and ready to launch. It points into the Trace that it was made from.
struct Job {
  KernelCache::Handle kernel;  ///< Empty if there is nothing to do.
  backend::Launch launch;
  std::span<const ir::Slot> slots;
  std::span<const Access> accesses;
  std::uint64_t inputs = 0;  ///< These two are of all its lines.
  std::uint64_t outputs = 0;
  Room room;  ///< It serves as one of the launch's own temporaries, if it is large enough.
};

/// A backend's queue, made safe to share between threads. It keeps storage alive and reports delayed errors.
class QueueState {
 public:
  QueueState(DeviceState& device, std::unique_ptr<backend::Queue> queue);
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState();

  [[nodiscard]] DeviceState& device() const { return device_; }

  /// No other thread's work comes between the jobs.
  void launch(Primitive primitive, std::span<const Job> jobs);
  /// Memory for a buffer, which any queue of the device may use.
  std::shared_ptr<Storage> allocate(std::size_t bytes);
  /// Memory that only this queue may use, and only in one `launch`.
  std::shared_ptr<Storage> temporary(std::size_t bytes);
  /// Memory for a Scalar or the like. Its first use is on this queue.
  View cell(std::size_t bytes);
  void write(const View& view, const void* source, std::size_t bytes);
  /// Copies between this device's memory and the host's. Unless that is pinned, it is done with it on return.
  void transfer(const View& from, const View& to, std::size_t bytes);
  /// Also gives the calls whose errors a queue that waits for the event must throw.
  std::unique_ptr<backend::Event> record(Suspects& before);
  /// The event is null if the host has waited for it.
  void wait(backend::Event* event, const Suspects& before);

  [[nodiscard]] void* native() const { return queue_->native(); }
  bool is_capturing();
  /// These three are as in <upsweep/detail/guest.hpp>.
  std::uint64_t capture();
  void poll();
  bool is_idle();
  /// Lets the user add work of their own, which uses the views.
  void run_native(std::span<const View> views, const std::function<void(void*)>& enqueue);

  /// These two are the waits, which throw delayed errors.
  void read(const View& view, void* destination, std::size_t bytes);
  void finish();
  /// Reads, and leaves any delayed error to the caller.
  void peek(const View& view, void* destination, std::size_t bytes);

  /// Lets go of the storage whose work has ended.
  void collect();
  /// Waits, if it can, and lets go of all storage. A bad index is still reported by the next wait.
  void drain(bool awaits_lock);
  /// For a queue that the user has dropped: lets go of what it can, and says whether the rest may be destroyed.
  bool wind_up(bool may_wait) noexcept;
  /// Waits if there are calls that can fault, unless another thread has the queue.
  void find_faults_at_exit();

 private:
  class LaunchTemporaries;

  std::unique_lock<RobustMutex> take_turn();
  void recover_from_fork();
  /// Takes a turn to call `enqueue(is_captured)`.
  template <class Enqueue>
  void add_work(const Enqueue& enqueue);
  /// Says whether the work goes into a graph.
  bool start_work();
  /// Takes a storage or a kernel.
  template <class Shared>
  void hold(const Shared& shared, bool is_captured);
  /// Holds it, and orders the work after any from the memory's earlier use.
  void use(const std::shared_ptr<Storage>& storage, bool is_captured);
  std::shared_ptr<Storage> take_own_buffer(std::size_t bytes);
  /// Lets go of ended work first, if there is nothing to reuse or if dropped memory is piling up.
  std::shared_ptr<Storage> or_new(std::shared_ptr<Storage> reused, std::size_t bytes, Purpose purpose);
  void enqueue(Primitive primitive, std::span<const Job> jobs, bool is_captured);
  void enqueue(const Job& job, backend::Launch& launch);
  void release_after_work();
  void after_wait();
  [[nodiscard]] bool is_busy_on_loan() const { return may_be_busy_ && queue_->is_busy_on_loan(); }
  backend::Queue& reader();
  void close_faults();

  DeviceState& device_;
  std::unique_ptr<backend::Queue> queue_;
  std::unique_ptr<backend::Queue> reader_;  // of faults, where the stream may be busy with other work, or gone
  bool waits_after_each_call_;

  RobustMutex mutex_;
  Retention retention_;
  GraphPins graphs_{retention_.id()};
  std::shared_ptr<Fencer> fencer_ = std::make_shared<Fencer>(retention_.id());
  unsigned calls_ = 0;
  FaultLog faults_{device_, retention_.id()};
  bool may_be_busy_ = false;  // since the last wait
};

}  // namespace upsweep::detail
