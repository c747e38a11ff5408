#include "queue/queue_state.hpp"

#include <algorithm>
#include <memory>
#include <new>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "queue/fault_message.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace upsweep::detail {
namespace {

/// A queue that keeps using the same memory never fills a batch, so it looks this often for work that has ended.
constexpr unsigned kCallsBetweenPolls = 64;

Suspects* suspects_of(const View& view) { return view.storage ? view.storage->suspects() : nullptr; }

/// A Scalar is spoilt by a fault of the call that fills it, or of those behind the Scalars that this reads.
void pass_on_suspicion(const Job& job, const std::optional<FaultLog::Record>& record) {
  for (std::size_t w = 0; w < job.slots.size(); ++w) {
    Suspects* const written = ir::is_written(job.slots[w].role) ? suspects_of(job.accesses[w].view) : nullptr;
    if (written == nullptr) continue;
    if (record) written->add(record->batch, record->call);
    for (const Access& access : job.accesses) {
      if (const Suspects* const read = suspects_of(access.view)) written->add(*read);
    }
  }
}

}  // namespace

QueueState::QueueState(DeviceState& device, std::unique_ptr<backend::Queue> queue)
    : device_(device), queue_(std::move(queue)), waits_after_each_call_(is_switched_on("UPSWEEP_SYNC")) {}

QueueState::~QueueState() {
  try {
    if (device_.is_inherited()) {
      retention_.abandon_events();
    } else {
      const auto turn = take_turn();
      release_after_work();
      close_faults();
    }
  } catch (const std::exception&) {
    // Nobody is left to tell. The work may still be running, so what it uses is never given back.
    std::ignore = new (std::nothrow) std::tuple(std::move(queue_), std::move(retention_), std::move(faults_));
  }
  device_.dispose(queue_);
  device_.dispose(reader_);
}

inline std::unique_lock<RobustMutex> QueueState::take_turn() {
  std::unique_lock turn(mutex_);
  if (mutex_.was_abandoned()) recover_from_fork();
  return turn;
}

// Another thread was in a call as this process was forked, so these are left as they lie. The errors in them are the
// parent's to throw. The device is the host, whose queues keep nothing else.
void QueueState::recover_from_fork() {
  std::ignore = std::exchange(queue_, device_.backend().create_queue({})).release();
  std::construct_at(&faults_, device_, retention_.id());
  mutex_.mark_consistent();
}

template <class Enqueue>
void QueueState::add_work(const Enqueue& enqueue) {
  const auto turn = take_turn();
  if (start_work()) return enqueue(true);
  try {
    enqueue(false);
  } catch (...) {
    queue_->end_call();  // some of the work may be under way
    throw;
  }
  queue_->end_call();
  if (!waits_after_each_call_) return;
  queue_->finish();
  after_wait();
}

template <class Shared>
void QueueState::hold(const Shared& shared, bool is_captured) {
  if (is_captured) {
    graphs_.pin(shared);
  } else if (!device_.is_host()) {
    retention_.hold(shared);
  }
}

inline void QueueState::use(const std::shared_ptr<Storage>& storage, bool is_captured) {
  if (!storage || (device_.is_host() && !is_captured)) return;
  if (backend::Event* const fence =
          storage->block() == nullptr ? nullptr : storage->block()->fence_for(retention_.id())) {
    queue_->is_capturing() ? fence->wait() : queue_->wait(*fence);  // a graph cannot wait for work outside it
  }
  hold(storage, is_captured);
}

/// It keeps their leases, so that one launch never gets the same block twice.
class QueueState::LaunchTemporaries final : public backend::Temporaries {
 public:
  LaunchTemporaries(QueueState& queue, bool is_captured, const Room& room)
      : queue_(queue), is_captured_(is_captured), room_(room.storage ? &room : nullptr) {}

  void* take(std::size_t bytes) override {
    auto lease = room_ != nullptr && bytes <= room_->bytes
                     ? std::exchange(room_, nullptr)->storage
                     : queue_.device_.pool().take_held(bytes, Purpose::scratch, queue_.retention_.id());
    if (!lease) lease = queue_.device_.allocate_in_launch(bytes);
    queue_.hold(lease, is_captured_);
    return leases_.emplace_back(std::move(lease))->handle();
  }

 private:
  QueueState& queue_;
  bool is_captured_;
  const Room* room_;
  std::vector<std::shared_ptr<Storage>> leases_;
};

void QueueState::launch(Primitive primitive, std::span<const Job> jobs) {
  add_work([&](bool is_captured) { enqueue(primitive, jobs, is_captured); });
}

void QueueState::enqueue(Primitive primitive, std::span<const Job> jobs, bool is_captured) {
  const auto with_room = [&](const auto& step) {
    try {
      step();
    } catch (const backend::ScratchShortage&) {
      if (is_captured) throw;
      queue_->finish();
      retention_.release_all();
      device_.reclaim(this);
      step();
    }
  };
  std::optional<FaultLog::Record> record;
  if (std::ranges::any_of(jobs, [](const Job& job) { return job.kernel && job.kernel->can_fault; }))
    with_room([&] { record = faults_.add_call(*queue_, is_captured); });

  for (const Job& job : jobs) {
    if (!job.kernel) continue;
    backend::Launch launch = job.launch;
    launch.is_captured = is_captured;
    log("{}: launching {} with {} inputs and {} outputs", device_.info().id, name_of(primitive), job.inputs,
        job.outputs);
    if (record && job.kernel->can_fault) {
      launch.fault = record->binding;
      launch.fault_code = fault_code(primitive);
    }
    if (!is_captured) pass_on_suspicion(job, record);  // a graph fills its Scalars anew each time
    with_room([&] { enqueue(job, launch); });
  }
}

inline void QueueState::enqueue(const Job& job, backend::Launch& launch) {
  for (const Access& access : job.accesses) use(access.view.storage, launch.is_captured);
  hold(job.kernel, launch.is_captured);
  LaunchTemporaries temporaries(*this, launch.is_captured, job.room);
  launch.temporaries = &temporaries;
  queue_->launch(*job.kernel->kernel, launch);
}

void QueueState::run_native(std::span<const View> views, const std::function<void(void*)>& enqueue) {
  add_work([&](bool is_captured) {
    for (const View& view : views) use(view.storage, is_captured);
    queue_->run_native(enqueue);
  });
}

bool QueueState::is_capturing() {
  const auto turn = take_turn();
  return queue_->is_capturing();
}

// This and is_idle never wait for their turn, as another thread may keep it while it waits for the stream.
std::uint64_t QueueState::capture() { return queue_->is_capturing() ? queue_->capture_id() : 0; }

void QueueState::poll() {
  const auto turn = take_turn();
  const bool holds_too_much = device_.pool().is_over_limit();
  if (!(faults_.may_throw() || holds_too_much) || is_busy_on_loan()) return;
  if (holds_too_much) retention_.release_all();
  if (faults_.may_throw()) faults_.throw_once(reader());
}

bool QueueState::is_idle() {
  const std::unique_lock turn(mutex_, std::try_to_lock);
  if (!turn) return false;
  graphs_.release_ended();
  return !is_busy_on_loan() && graphs_.empty();
}

inline bool QueueState::start_work() {
  if (queue_->is_capturing()) {
    graphs_.enter_capture(*queue_);
    return true;
  }
  may_be_busy_ = true;
  if (retention_.is_due()) {
    retention_.collect(*queue_);
  } else if (++calls_ % kCallsBetweenPolls == 0 && device_.pool().has_dropped_blocks()) {
    retention_.poll(*queue_);
  }
  return false;
}

std::shared_ptr<Storage> QueueState::allocate(std::size_t bytes) {
  auto storage = device_.pool().take_idle(bytes, Purpose::buffer);
  return or_new(storage ? std::move(storage) : take_own_buffer(bytes), bytes, Purpose::buffer);
}

// A queue whose new buffers go to other queues would keep them waiting for its own work, so it stops doing this.
std::shared_ptr<Storage> QueueState::take_own_buffer(std::size_t bytes) {
  if (!device_.pool().has_dropped_blocks() || fencer_->has_delayed_others) return nullptr;
  const auto turn = take_turn();
  if (queue_->is_capturing()) return nullptr;
  auto storage = device_.pool().take_held(bytes, Purpose::buffer, retention_.id());
  if (storage) storage->block()->fence(*queue_, fencer_);
  return storage;
}

std::shared_ptr<Storage> QueueState::temporary(std::size_t bytes) {
  return or_new(device_.pool().take_held(bytes, Purpose::scratch, retention_.id()), bytes, Purpose::scratch);
}

// Where memory has no addresses, as in OpenCL, one queue may not use an allocation while another writes any part of it.
View QueueState::cell(std::size_t bytes) {
  if (device_.has_addresses()) return device_.cells().take(bytes);
  // Unlike `temporary`, this closes no batch: Scalars that are kept would soon make so many that the queue had to wait.
  auto block = device_.pool().take_held(bytes, Purpose::scratch, retention_.id());
  return Cells::whole(block ? std::move(block) : device_.allocate(bytes, Purpose::scratch));
}

std::shared_ptr<Storage> QueueState::or_new(std::shared_ptr<Storage> reused, std::size_t bytes, Purpose purpose) {
  if (!reused || device_.pool().is_over_limit()) collect();
  return reused ? std::move(reused) : device_.allocate(bytes, purpose);
}

void QueueState::write(const View& view, const void* source, std::size_t bytes) {
  if (bytes == 0) return;
  if (!view.storage->rights().host_writes) throw read_only_error();
  const auto turn = take_turn();
  use(view.storage, false);
  device_.staging().run(
      *queue_, {view.storage->handle(), view.offset, static_cast<std::byte*>(const_cast<void*>(source)), bytes, true});
}

void QueueState::transfer(const View& from, const View& to, std::size_t bytes) {
  const bool is_upload = &to.storage->device() == &device_;
  const View& ours = is_upload ? to : from;
  const View& host = is_upload ? from : to;
  std::byte* const address = static_cast<std::byte*>(host.storage->handle()) + host.offset;
  if (!host.storage->is_pinned()) {
    is_upload ? write(ours, address, bytes) : read(ours, address, bytes);
    return;
  }
  add_work([&](bool is_captured) {
    use(ours.storage, is_captured);
    hold(host.storage, is_captured);
    if (is_upload) {
      queue_->start_write(ours.storage->handle(), ours.offset, address, bytes);
    } else {
      queue_->start_read(ours.storage->handle(), ours.offset, address, bytes);
    }
  });
}

std::unique_ptr<backend::Event> QueueState::record(Suspects& before) {
  const auto turn = take_turn();
  faults_.pass_on(before);
  return queue_->record();
}

void QueueState::wait(backend::Event* event, const Suspects& before) {
  const auto turn = take_turn();
  if (event != nullptr) queue_->wait(*event);
  faults_.inherit(before);
}

void QueueState::read(const View& view, void* destination, std::size_t bytes) {
  const auto turn = take_turn();
  if (bytes == 0) {
    queue_->finish();
  } else {
    device_.staging().run(*queue_,
                          {view.storage->handle(), view.offset, static_cast<std::byte*>(destination), bytes, false});
  }
  after_wait();
  if (const Suspects* const suspects = suspects_of(view)) faults_.throw_if_spoilt(*suspects, *queue_);
}

void QueueState::peek(const View& view, void* destination, std::size_t bytes) {
  const auto turn = take_turn();
  queue_->read(view.storage->handle(), view.offset, destination, bytes);
}

void QueueState::finish() {
  const auto turn = take_turn();
  queue_->finish();
  after_wait();
}

void QueueState::collect() {
  const auto turn = take_turn();
  graphs_.release_ended();
  if (!queue_->is_capturing()) retention_.collect(*queue_);
}

void QueueState::release_after_work() {
  graphs_.release_ended();
  if (may_be_busy_) queue_->settle();
  may_be_busy_ = false;
  retention_.release_all();
}

void QueueState::drain(bool awaits_lock) {
  const auto turn = awaits_lock ? std::unique_lock(mutex_) : std::unique_lock(mutex_, std::try_to_lock);
  try {
    if (turn) release_after_work();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it keeps its storage, and its own next wait reports why
  }
}

bool QueueState::wind_up(bool may_wait) noexcept try {
  if (device_.is_inherited()) return true;
  const auto turn = take_turn();
  if (!may_wait && is_busy_on_loan()) return false;
  release_after_work();
  if (may_wait && graphs_.has_untold()) {
    device_.backend().await_all();
    graphs_.release_untold();
  }
  return graphs_.empty();
} catch (const std::exception&) {
  return false;  // it may go better next time
}

void QueueState::after_wait() {
  may_be_busy_ = false;
  retention_.release_all();
  graphs_.release_ended();
  device_.queues().collect();
  faults_.throw_delayed(*queue_);
}

backend::Queue& QueueState::reader() {
  if (!reader_) reader_ = device_.backend().create_queue({});
  return *reader_;
}

void QueueState::close_faults() {
  if (faults_.has_open_calls()) faults_.close(reader());
}

void QueueState::find_faults_at_exit() try {
  const std::unique_lock turn(mutex_, std::try_to_lock);
  if (!turn || mutex_.was_abandoned() || !faults_.has_open_calls()) return;
  graphs_.empty() ? queue_->settle() : device_.backend().await_all();
  close_faults();
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the driver may have shut down
}

}  // namespace upsweep::detail
