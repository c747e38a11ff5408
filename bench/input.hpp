#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <typeindex>
#include <upsweep/half.hpp>
#include <utility>
#include <variant>
#include <vector>

#include "host.hpp"
#include "task.hpp"

namespace bench {

/// Calls `f` with the task's work, whose Item is then the type that the arrays hold.
template <class F>
auto visit_stored(const Task& task, const F& f) {
  return task.algorithm == Algorithm::half ? f(Scan<upsweep::half>{}) : std::visit(f, task.work);
}

/// Tasks with equal keys have the same input array.
using InputKey = std::pair<std::type_index, bool>;
InputKey input_key(const Task& task);

/// Fills the array with random items, which are the same in every run.
void generate_input(const Task& task, std::span<std::byte> array);

/// How many items are positive before each block of kBlockItems, and lastly in all.
std::vector<std::size_t> positives_before_blocks(std::span<const float> items);

/// Cuts `count` items into segments whose lengths have a Pareto distribution, with minimum 4 and shape 1.2.
class ParetoSegments {
 public:
  explicit ParetoSegments(std::size_t count);

  [[nodiscard]] Ragged view() const { return {offsets_, items_of<const std::int32_t>(keys_.bytes())}; }

 private:
  std::vector<std::uint32_t> offsets_ = {0};
  HostArray keys_;
};

}  // namespace bench
