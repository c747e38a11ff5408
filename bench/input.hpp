#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <typeindex>
#include <upsweep/half.hpp>
#include <variant>
#include <vector>

#include "host.hpp"
#include "task.hpp"

namespace bench {

/// Calls `f` with the task's work, whose Item and Output are then the types that the arrays hold.
template <class F>
auto visit_stored(const Task& task, const F& f) {
  switch (task.algorithm) {
    case Algorithm::half:
      return f(Scan<upsweep::half>{});
    case Algorithm::widen:
      return f(WideningScan{});
    case Algorithm::float3:
      return f(Scan<Float3>{});
    case Algorithm::float4:
      return f(Scan<Float4>{});
    case Algorithm::float8:
      return f(Scan<Float8>{});
    default:
      return std::visit(f, task.work);
  }
}

/// An item as the primitive takes it.
template <class W, class T>
T loaded(T item) {
  if constexpr (W::kFused) item = 2 * item + 1;
  return item;
}

/// Tasks with equal keys have the same input array, and the same type of output.
using InputKey = std::tuple<std::type_index, std::type_index, bool, Keys, std::size_t>;
InputKey input_key(const Task& task);

/// Fills the array with random items, which are the same in every run.
void generate_input(const Task& task, std::span<std::byte> array);

/// How many items are positive before each block of kBlockItems, and lastly in all.
std::vector<std::size_t> positives_before_blocks(std::span<const float> items);

/// Cuts `count` items into segments whose lengths have a Pareto distribution, with minimum 4 and shape 1.2.
class ParetoSegments {
 public:
  explicit ParetoSegments(std::size_t count);

  /// The segments of the first `count` items, of which the last may be cut short. They last until the next call.
  Ragged first(std::size_t count);

 private:
  std::vector<std::uint32_t> offsets_ = {0};
  std::vector<std::uint32_t> first_offsets_;
  HostArray keys_;
};

}  // namespace bench
