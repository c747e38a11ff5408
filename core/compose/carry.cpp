// A reduce or scan that continues from one call to the next.

#include <mutex>
#include <upsweep/carry.hpp>
#include <vector>

#include "compose/stretch.hpp"

namespace upsweep::detail {

struct CarryState {
  mutable std::mutex mutex;
  Summary summary;
  std::shared_ptr<QueueState> queue;  ///< Of the last call, if there was one.
  std::uint64_t operator_fingerprint = 0;
};

namespace {

/// A copy of the carry's summary, so that a call that fails leaves it as it was.
Summary brought_to(Stretch& stretch, const CarryState& carry) {
  if (!carry.queue) return stretch.new_summary(0, 0);
  QueueState& from = *carry.queue;
  QueueState& to = stretch.queue();
  const std::string_view name = name_of(stretch.call().primitive);
  if (&from.device() == &to.device()) {
    if (&from != &to) to.device().call(name, [&] { to.wait(*from.record()); });
    return stretch.add_copy(carry.summary);
  }
  std::vector<std::byte> entries(kSummaryEntries * stretch.entry_bytes());
  from.device().call(name, [&] { from.read(carry.summary.table, entries.data(), entries.size()); });
  return stretch.new_summary(0, carry.summary.end, entries);
}

}  // namespace

std::shared_ptr<CarryState> new_carry() { return std::make_shared<CarryState>(); }

std::uint64_t items_carried(const CarryState& carry) {
  const std::scoped_lock lock(carry.mutex);
  return carry.summary.end;
}

void submit_carried(const Queue& queue, const Call& call, CarryState& carry) {
  Stretch stretch(*queue.state(), call);
  const std::scoped_lock lock(carry.mutex);
  if (carry.queue && carry.operator_fingerprint != stretch.operator_fingerprint()) {
    refuse(*queue.state(), call, "the Carry was last used with another operator; use a new Carry for each array");
  }
  const Summary before = brought_to(stretch, carry);
  const Summary own = stretch.add_totals(before.end);
  stretch.add_results(own, stretch.add_prefixes(before, own));
  stretch.launch();
  carry.summary = {0, own.end, before.table};
  carry.queue = queue.state();
  carry.operator_fingerprint = stretch.operator_fingerprint();
}

}  // namespace upsweep::detail
