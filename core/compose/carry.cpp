// A reduce or scan that continues from one call to the next.

#include <atomic>
#include <mutex>
#include <upsweep/carry.hpp>
#include <vector>

#include "compose/stretch.hpp"

namespace upsweep::detail {

struct CarryState {
  std::mutex mutex;
  std::atomic<std::uint64_t> items = 0;  ///< A lambda may ask for it while the call holds the mutex.

  // Of the last call, whose queue and stream may be gone. There is no table before the first.
  View table;
  Event end;
  std::uint64_t operator_fingerprint = 0;
};

namespace {

/// A copy of the carry's summary, so that a call that fails leaves it as it was.
Summary brought_to(const Queue& queue, Stretch& stretch, const CarryState& carry) {
  if (!carry.table.storage) return stretch.new_summary(0, 0);
  DeviceState& device = carry.table.storage->device();
  if (&device == &queue.state()->device()) {
    queue.wait(carry.end);
    return stretch.add_copy({0, carry.items, carry.table});
  }
  const Queue there{Device(device)};
  there.wait(carry.end);
  const Buffer<std::uint8_t> bytes({carry.table.storage, carry.table.offset, stretch.table_bytes()});
  const std::vector entries = there.download(bytes);
  return stretch.new_summary(0, carry.items, std::as_bytes(std::span(entries)));
}

}  // namespace

std::shared_ptr<CarryState> new_carry() try {
  return std::make_shared<CarryState>();
} catch (const std::bad_alloc& failure) {
  backend::fail_without_device("Carry", failure);
}

std::uint64_t items_carried(const CarryState& carry) { return carry.items; }

void submit_carried(const Queue& queue, const Call& call, CarryState& carry) try {
  const std::scoped_lock lock(carry.mutex);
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
