// A reduce or scan that continues from one call to the next.

#include <atomic>
#include <mutex>
#include <upsweep/carry.hpp>
#include <vector>

#include "compose/stretch.hpp"
#include "queue/queue_state.hpp"
#include "support/robust_mutex.hpp"
#include "support/thread_number.hpp"

namespace upsweep::detail {

struct CarryState {
  RobustMutex mutex;
  std::atomic<std::uint64_t> user = 0;   ///< Who holds the mutex.
  std::atomic<std::uint64_t> items = 0;  ///< A lambda may ask for it while the call holds the mutex.

  // Of the last call, whose queue and stream may be gone. There is no table before the first.
  View table;
  Event end;
  std::uint64_t operator_fingerprint = 0;
};

namespace {

/// One call's turn with a Carry.
class Turn {
 public:
  explicit Turn(CarryState& carry) : lock_(carry.mutex), user_(carry.user) { user_ = thread_number(); }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { user_ = 0; }

 private:
  std::scoped_lock<RobustMutex> lock_;
  std::atomic<std::uint64_t>& user_;
};

/// A copy of the carry's summary, so that a call that fails leaves it as it was.
Summary brought_to(const Queue& queue, Stretch& stretch, const CarryState& carry) {
  if (!carry.table.storage) return stretch.new_summary(0, 0);
  DeviceState& device = carry.table.storage->device();
  queue.wait(carry.end);
  if (&device == &queue.state()->device()) return stretch.add_copy({0, carry.items, carry.table});

  std::vector<std::byte> entries(stretch.table_bytes());
  const Queue there{Device(device)};
  device.call("Carry", [&] { there.state()->peek(carry.table, entries.data(), entries.size()); });
  Summary copy = stretch.new_summary(0, carry.items, entries);
  copy.table.storage->suspects()->add(*carry.table.storage->suspects());
  return copy;
}

}  // namespace

std::shared_ptr<CarryState> new_carry() try {
  return std::make_shared<CarryState>();
} catch (const std::bad_alloc& failure) {
  backend::fail_without_device("Carry", failure);
}

std::uint64_t items_carried(const CarryState& carry) { return carry.items; }

void submit_carried(const Queue& queue, const Call& call, CarryState& carry) try {
  if (carry.user.load() == thread_number()) {
    refuse(*queue.state(), call,
           "the Carry is in use by the call whose lambda made this one; make this call before or after that one, or "
           "give it a Carry of its own");
  }
  const Turn turn(carry);
  Stretch stretch(*queue.state(), call);
  const std::uint64_t fingerprint = stretch.fingerprint(Stage::combine);
  if (carry.table.storage && carry.operator_fingerprint != fingerprint) {
    refuse(*queue.state(), call, "the Carry was last used with another operator; use a new Carry for each array");
  }
  const Summary before = brought_to(queue, stretch, carry);
  const Summary own = stretch.add_totals(before.end);
  stretch.add_results(own, stretch.add_prefixes(before, own));
  stretch.launch();
  carry.end = queue.record();
  carry.table = before.table;
  carry.items = own.end;
  carry.operator_fingerprint = fingerprint;
} catch (const std::bad_alloc& failure) {
  queue.state()->device().fail(name_of(call.primitive), failure);
}

}  // namespace upsweep::detail
