// A reduce or scan that continues from one call to the next.

#include <atomic>
#include <mutex>
#include <upsweep/carry.hpp>
#include <vector>

#include "compose/outline.hpp"
#include "compose/partials.hpp"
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

/// The carry's table on this queue's device, if it has one yet. It is only read, so that a call that fails leaves the
/// carry as it was.
View brought_to(const Queue& queue, const CarryState& carry, std::size_t bytes) {
  if (!carry.table.storage) return {};
  DeviceState& device = carry.table.storage->device();
  QueueState& here = *queue.state();
  queue.wait(carry.end);
  if (&device == &here.device()) return carry.table;

  std::vector<std::byte> entries(bytes);
  const Queue there{Device(device)};
  device.call("Carry", [&] { there.state()->peek(carry.table, entries.data(), bytes); });
  return here.device().call("Carry", [&] {
    View copy = here.cell(bytes);
    copy.count = carry.table.count;
    here.write(copy, entries.data(), bytes);
    copy.storage->suspects()->add(*carry.table.storage->suspects());
    return copy;
  });
}

/// These two return the next table.
View continue_fold(const Queue& queue, const Call& call, const CarryState& carry) {
  Stretch stretch(*queue.state(), call);
  const View table = brought_to(queue, carry, stretch.table_bytes());
  const Summary before = table.storage ? stretch.add_copy({0, carry.items, table}) : stretch.new_summary(0, 0);
  const Summary own = stretch.add_totals(before.end);
  stretch.add_results(own, stretch.add_prefixes(before, own));
  stretch.run();
  return before.table;
}

View continue_exact_sum(const Queue& queue, const Call& call, const CarryState& carry) {
  Steps steps(*queue.state(), call.primitive);
  steps.refuse_capture(kCannotContinueInGraph);
  PartialSum sum(steps, call);
  sum.follow(brought_to(queue, carry, sum.words().count * sizeof(std::uint64_t)));
  sum.add_filling(steps, !carry.table.storage);
  sum.add_result(steps);
  steps.run();
  return sum.words();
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
  const std::uint64_t fingerprint = Outline(*queue.state(), call).operation();
  if (carry.table.storage && carry.operator_fingerprint != fingerprint) {
    refuse(*queue.state(), call, "the Carry was last used with another operator; use a new Carry for each array");
  }
  View table = call.is_exact ? continue_exact_sum(queue, call, carry) : continue_fold(queue, call, carry);
  carry.end = queue.record();
  carry.table = std::move(table);
  carry.items += call.inputs;
  carry.operator_fingerprint = fingerprint;
} catch (const std::bad_alloc& failure) {
  queue.state()->device().fail(name_of(call.primitive), failure);
}

}  // namespace upsweep::detail
