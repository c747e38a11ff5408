// A reduce or scan of one array whose consecutive shards are on several queues, which work at the same time.
#pragma once

#include <cstddef>
#include <span>
#include <upsweep/primitives.hpp>
#include <vector>

namespace upsweep {
namespace detail {

/// Throws unless there is at least one queue, and an input and an output for each.
UPSWEEP_EXPORT void check_shards(Primitive primitive, std::size_t queues, std::size_t inputs, std::size_t outputs);
/// Only the last call of a reduce writes to its output.
UPSWEEP_EXPORT void submit_shards(std::span<const Queue> queues, std::span<const Call> calls);

/// Empty, with room for an item for each shard.
template <class T>
std::vector<T> room_for(const std::vector<Queue>& queues) {
  std::vector<T> items;
  if (queues.empty()) return items;
  on_host(*queues[0].state(), "sharded", queues.size() * sizeof(T), [&] { items.reserve(queues.size()); });
  return items;
}

template <class A, class In, class Out, class F, class Init>
void fold_shards(const std::vector<Queue>& queues, Primitive primitive, const std::vector<In>& inputs,
                 const std::vector<Out>& outputs, F& op, const Init& init, bool is_exact = false) {
  static_assert(!kIsCarry<Init>, "a Carry continues a whole array: it cannot go with segments, shards or ranks");
  check_shards(primitive, queues.size(), inputs.size(), outputs.size());
  auto foldings = room_for<Folding<A, In, Out, F, Init>>(queues);
  auto calls = room_for<Call>(queues);
  for (std::size_t s = 0; s < queues.size(); ++s) {
    foldings.push_back({inputs[s], outputs[s], op, init});
    calls.push_back(foldings.back().call(primitive));
    calls.back().is_exact = is_exact;
  }
  submit_shards(queues, calls);
}

template <class In, class Out, class F, class Init>
void scan_shards(const std::vector<Queue>& queues, Primitive primitive, const std::vector<In>& inputs,
                 const std::vector<Out>& outputs, F& op, const Init& init) {
  if constexpr (is_operator<F>()) {
    fold_shards<Total<In, typename Out::Target, F, Init>>(queues, primitive, inputs, outputs, op, init);
  }
}

}  // namespace detail

/// Shard `s` is `inputs[s]`, on `queues[s]`. The results have the bits of one call on all the items. These wait for the
/// shards' totals, but not for the results.
namespace sharded {

template <Input In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void inclusive_scan(const std::vector<Queue>& queues, const std::vector<In>& inputs, const std::vector<Out>& outputs,
                    F op = {}, const Init& init = {}) {
  detail::scan_shards(queues, detail::Primitive::inclusive_scan, inputs, outputs, op, init);
}

template <Input In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void exclusive_scan(const std::vector<Queue>& queues, const std::vector<In>& inputs, const std::vector<Out>& outputs,
                    F op = {}, const Init& init = {}) {
  detail::scan_shards(queues, detail::Primitive::exclusive_scan, inputs, outputs, op, init);
}

/// Returns a Scalar of the last queue.
template <Input In, class F = detail::Plus, class Init = detail::NoInit>
[[nodiscard]] auto reduce(const std::vector<Queue>& queues, const std::vector<In>& inputs, F op = {},
                          const Init& init = {}) {
  if constexpr (detail::is_operator<F>()) {
    using A = detail::Total<In, detail::NoBuffer, F, Init>;
    auto cells = detail::room_for<detail::CellOutput<A>>(queues);
    for (const Queue& queue : queues) cells.emplace_back(queue, detail::Primitive::reduce);
    if constexpr (detail::kIsExactSum<F>) {
      detail::fold_shards<A>(queues, detail::Primitive::reduce, inputs, cells, plus, init, true);
    } else {
      detail::fold_shards<A>(queues, detail::Primitive::reduce, inputs, cells, op, init);
    }
    return cells.back().release();
  }
}

UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX([[nodiscard]] auto, reduce, (queues, inputs), const std::vector<Queue>& queues,
                                  const auto& inputs)
UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(void, inclusive_scan, (queues, inputs, outputs), const std::vector<Queue>& queues,
                                  const auto& inputs, const auto& outputs)
UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(void, exclusive_scan, (queues, inputs, outputs), const std::vector<Queue>& queues,
                                  const auto& inputs, const auto& outputs)

}  // namespace sharded
}  // namespace upsweep
