#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <tuple>

#include "host.hpp"
#include "task.hpp"

namespace bench {

/// Works out right results with <upsweep/reference.hpp>, and keeps the last, which many tasks share.
class Answers {
 public:
  /// The answers for a whole input must fit in `bytes`.
  explicit Answers(std::size_t bytes) : array_(bytes) {}

  /// Takes the input of the tasks that follow.
  void load(std::span<const std::byte> input);

  /// For a scan or a plain reduce, the inclusive prefixes. For any other algorithm, its output. More items may follow.
  std::span<const std::byte> of(const Task& task);

 private:
  std::span<const std::byte> input_;
  HostArray array_;

  // What the array answers: the algorithm, the input's offset, the cut, its width, and the count if that matters.
  using Question = std::tuple<Algorithm, std::size_t, Cut, std::size_t, std::size_t>;
  std::optional<Question> question_;
};

/// The index of the first of the greatest items.
std::size_t first_greatest(std::span<const float> items);

}  // namespace bench
