#include "checker.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <utility>

#include "difference.hpp"
#include "input.hpp"

namespace bench {
namespace {

/// The index of a segment's last item.
std::size_t last_of(const Task& task, std::size_t segment) {
  return task.cut == Cut::columns ? task.count - task.width + segment : task.start_of(segment + 1) - 1;
}

/// The number of items before this one in its segment.
std::size_t rank_of(const Task& task, std::size_t i) {
  if (task.is_ragged()) return i - task.ragged.offsets[static_cast<std::size_t>(task.ragged.keys[i])];
  if (task.cut == Cut::none) return task.algorithm == Algorithm::reverse ? task.count - 1 - i : i;
  return task.cut == Cut::columns ? i / task.width : i % task.width;
}

template <class W, class T = typename W::Item>
std::string check_map(const Task& task, std::span<const T> in, std::span<const T> result, bool exact) {
  using Expected = std::pair<T, std::size_t>;
  if (task.is_ragged()) {
    return first_difference(result, exact, [in, keys = task.ragged.keys](std::size_t i) {
      return Expected(in[i] - in[static_cast<std::size_t>(keys[i])], 1);
    });
  }
  if (task.cut == Cut::rows) {
    return first_difference(result, exact,
                            [in, width = task.width](std::size_t i) { return Expected(in[i] - in[i / width], 1); });
  }
  return first_difference(result, exact, [in](std::size_t i) { return Expected(2 * loaded<W>(in[i]) + 1, 1); });
}

/// Every scan and reduce is a part of the inclusive prefixes.
template <Primitive P, class T>
std::string check_prefixes(const Task& task, std::span<const T> inclusive, std::span<const T> result, bool exact) {
  const auto expected = [&task, inclusive](std::size_t i) {
    using Expected = std::pair<T, std::size_t>;
    if (P == Primitive::exclusive_scan) return Expected(i == 0 ? T{} : inclusive[i - 1], i);
    const std::size_t last = P == Primitive::reduce ? last_of(task, i) : i;
    return Expected(inclusive[last], rank_of(task, last) + 1);
  };
  return first_difference(result, exact, expected, P == Primitive::inclusive_scan ? inclusive.data() : nullptr);
}

}  // namespace

void Checker::load(std::span<const std::byte> input) {
  input_ = input;
  answers_.load(input);
}

std::string Checker::check(const Task& task, std::span<const std::byte> result, bool exact) {
  if (task.has_algorithm() && !task.is_scan()) return check_algorithm(task, items_of<const float>(result), exact);
  return visit_stored(task, [&]<class W>(W) {
    using T = typename W::Output;
    if constexpr (W::kPrimitive == Primitive::map) {
      return check_map<W>(task, items_of<const T>(input_).subspan(task.in_offset), items_of<const T>(result), exact);
    } else {
      return check_prefixes<W::kPrimitive>(task, items_of<const T>(answers_.of(task)), items_of<const T>(result),
                                           exact);
    }
  });
}

std::string Checker::check_algorithm(const Task& task, std::span<const float> result, bool exact) {
  std::size_t terms = task.is_polynomial() ? 2 : 1;
  if (task.algorithm == Algorithm::dot) terms = task.count / 2;
  // The library's own exp is slow on the host, so its exact bits are left to the conformance suite.
  if (task.algorithm == Algorithm::exp) exact = false;
  if (task.algorithm == Algorithm::copy_if || task.algorithm == Algorithm::argmax) exact = true;
  const auto right = items_of<const float>(answers_.of(task));
  return first_difference(
      result, exact, [right, terms](std::size_t i) { return std::pair(right[i], terms); }, right.data());
}

std::string Checker::check_copy(std::span<const std::byte> result) const {
  const auto words = items_of<const std::uint32_t>(input_);
  return first_difference(
      items_of<const std::uint32_t>(result), true,
      [words](std::size_t i) { return std::pair<std::uint32_t, std::size_t>(words[i], 1); }, words.data());
}

std::string Checker::check_run_keys(const Task& task, std::span<const std::int32_t> keys) {
  if (keys.size() != task.segments()) return fmt::format("there are {} runs, not {}", keys.size(), task.segments());
  const std::string difference = first_difference(keys, true, [](std::size_t run) {
    return std::pair<std::int32_t, std::size_t>(static_cast<std::int32_t>(run), 1);
  });
  return difference.empty() ? "" : "of the keys, " + difference;
}

std::string Checker::check_returned(const Task& task, std::size_t returned) const {
  const std::size_t right =
      task.algorithm == Algorithm::argmax ? first_greatest(items_of<const float>(input_).first(task.count)) : task.kept;
  return returned == right ? "" : fmt::format("it returned {}, not {}", returned, right);
}

}  // namespace bench
