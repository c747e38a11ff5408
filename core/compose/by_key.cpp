// Segments that are runs of equal keys.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "compose/segmented.hpp"

namespace upsweep::detail {
namespace {

class KeyedScan final : public SegmentedScan {
 public:
  KeyedScan(const Call& call, const EmptyResult& empty, const Call& keys, const View& runs)
      : SegmentedScan(call, empty), keys_(keys), runs_(runs) {}

 private:
  Value<bool> neighbour_differs(const Refs& key, std::int8_t shift) {
    trace().shift_inputs(shift);
    const Refs other = trace().invoke(keys_, Stage::load);
    trace().shift_inputs(0);
    Value<bool> differs = constant<false>;
    for (std::size_t f = 0; f < key.size(); ++f) {
      differs = differs || Value<bool>(trace().operation(Op::not_equal, Type::boolean, std::array{key[f], other[f]}));
    }
    return differs;
  }

  Value<bool> starts_segment(Index item) override {
    return neighbour_differs(trace().invoke(keys_, Stage::load), -1) || item == constant<0U>;
  }

  Value<bool> ends_segment(Index /*item*/, Refs& carried) override {
    const Refs key = trace().invoke(keys_, Stage::load);
    if (call().primitive == Primitive::reduce) carried = key;
    return neighbour_differs(key, 1);
  }

  void store_total(Index /*item*/, Index rank, std::span<const Ref> total, std::span<const Ref> key) override {
    store_at(trace(), call(), rank, total);
    store_at(trace(), keys_, rank, key);
    store_count(trace(), runs_, rank + constant<1U>, std::min(call().outputs, keys_.outputs));
  }

  const Call& keys_;
  const View& runs_;
};

}  // namespace

void submit_by_key(QueueState& queue, const Call& call, const Call& keys, const View& runs) {
  const bool is_reduce = call.primitive == Primitive::reduce;
  check_sizes(queue, call, is_reduce ? kAnySize : call.inputs);
  if (keys.inputs != call.inputs) {
    refuse(queue, call,
           fmt::format("the sizes differ: the input has {} items and there are {} keys; give one key an item",
                       call.inputs, keys.inputs));
  }
  if (!is_reduce && keys.outputs != kAnySize) {
    refuse(queue, call, "only a reduce writes each run's key; leave keys_out out of a scan");
  }

  const EmptyResult empty(queue, call, call.primitive == Primitive::exclusive_scan);
  Steps steps(queue, call.primitive);
  KeyedScan(call, empty, keys, runs).add_to(steps);
  if (is_reduce && call.inputs == 0) add_clearing(steps, Buffer<std::size_t>(runs));
  steps.run();
}

}  // namespace upsweep::detail
