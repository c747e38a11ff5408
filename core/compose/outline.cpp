#include "compose/outline.hpp"

#include <xxhash.h>

#include <array>

#include "compose/fingerprint.hpp"
#include "compose/ordering.hpp"

namespace upsweep::detail {

Outline::Outline(QueueState& queue, const Call& call)
    : queue_(queue),
      trace_(queue.device(), call.primitive, call.inputs, call.inputs),
      operation_(Stage::combine),
      is_exact_(call.is_exact) {
  if (call.has_init) record_stage(trace_, call, Stage::init);
  record_stage(trace_, call, Stage::load);
  record_stage(trace_, call, Stage::combine);
  trace_.seal();
}

Outline::Outline(QueueState& queue, const Sorting& sorting)
    : queue_(queue),
      trace_(queue.device(), sorting.items.primitive, sorting.items.inputs, sorting.items.inputs),
      operation_(Stage::order) {
  record_stage(trace_, sorting.items, Stage::load);
  trace_.begin(Stage::order);
  const Refs a = trace_.parameters();
  const Refs b = trace_.parameters();
  trace_.end_with_order(std::array{Ordering(sorting.order).precedes(trace_, a, b).ref()}, ir::Order::comparison);
  trace_.seal();
}

std::uint64_t Outline::operation() const { return with_types(fingerprint(trace_, operation_)); }

std::uint64_t Outline::operation_with_values() const { return with_types(with_values(operation_)); }

std::uint64_t Outline::init_with_values() const { return with_values(Stage::init); }

std::uint64_t Outline::with_types(std::uint64_t hash) const {
  return XXH3_64bits_withSeed(trace_.fields().data(), trace_.fields().size_bytes(), is_exact_ ? ~hash : hash);
}

std::uint64_t Outline::with_values(Stage stage) const {
  return queue_.device().call(name_of(trace_.primitive()), [&] {
    return fingerprint(trace_, stage, [&](const View& scalar, std::size_t bytes) {
      check_device(scalar, queue_.device());
      std::uint64_t bits = 0;
      queue_.read(scalar, &bits, bytes);
      return bits;
    });
  });
}

}  // namespace upsweep::detail
