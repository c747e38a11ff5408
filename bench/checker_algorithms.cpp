// The Checker's answers for the tasks that have an algorithm.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "blocks.hpp"
#include "checker.hpp"
#include "difference.hpp"
#include "polynomial.hpp"

namespace bench {
namespace {

using Expected = std::pair<float, std::size_t>;

std::size_t first_greatest(std::span<const float> in) {
  std::vector<std::size_t> winners(block_count(in.size()));
  for_each_block(in.size(), [&](std::size_t begin, std::size_t end) {
    const auto winner = std::ranges::max_element(in.subspan(begin, end - begin));
    winners[begin / kBlockItems] = static_cast<std::size_t>(&*winner - in.data());
  });
  return std::ranges::max(winners, {}, [in](std::size_t i) { return in[i]; });
}

float dot(std::span<const float> x, std::span<const float> y) {
  const auto product = [x, y](std::size_t i) { return x[i] * y[i]; };
  // A last, partial block has no total of its own in the tree order: its parts join the prefix one by one.
  const std::size_t whole = x.size() - x.size() % kBlockItems;
  const float prefix = reference::reduce(block_totals(whole, product, reference::plus));
  return reference::reduce(tabulate(whole, x.size(), product), reference::plus, prefix);
}

std::string check_positives(std::span<const float> in, std::span<const float> result) {
  const std::vector<std::size_t> starts = positives_before_blocks(in);
  const HostArray array(result.size_bytes());
  const auto positives = items_of<float>(array.bytes());
  for_each_block(in.size(), [&](std::size_t begin, std::size_t end) {
    std::ranges::copy_if(in.subspan(begin, end - begin), positives.subspan(starts[begin / kBlockItems]).begin(),
                         [](float item) { return item > 0; });
  });
  return first_difference(result, true, [positives](std::size_t i) { return Expected(positives[i], 1); });
}

/// Every half is a normal float, and so is every sum of them, so the bits are the same even on an inexact device.
std::string check_half_scan(std::span<const upsweep::half> in, std::span<const upsweep::half> result) {
  const HostArray array(result.size_bytes());
  const auto prefixes = items_of<upsweep::half>(array.bytes());
  scan_in_blocks(
      result.size(), [in](std::size_t i) { return static_cast<float>(in[i]); }, reference::plus,
      [prefixes](std::size_t i, float prefix) { prefixes[i] = prefix; });
  return first_difference(result, true, [prefixes](std::size_t i) { return std::pair(prefixes[i], i + 1); });
}

}  // namespace

std::string Checker::check_algorithm(const Task& task, std::span<const std::byte> bytes, bool exact) const {
  if (task.algorithm == Algorithm::half) {
    return check_half_scan(items_of<const upsweep::half>(input_), items_of<const upsweep::half>(bytes));
  }
  const auto result = items_of<const float>(bytes);
  const auto in = items_of<const float>(input_).first(task.count);
  if (task.algorithm == Algorithm::copy_if) return check_positives(in, result);
  if (task.algorithm == Algorithm::exp) {
    // The library's own exp is slow on the host, so its exact bits are left to the conformance suite.
    return first_difference(result, false, [in](std::size_t i) { return Expected(std::exp(in[i]), 1); });
  }
  if (task.is_polynomial()) {
    return visit_polynomial(task, [&](auto f) {
      return first_difference(result, exact, [in, f](std::size_t i) { return Expected(f(in[i]), 2); });
    });
  }
  const std::size_t half = in.size() / 2;
  const bool is_dot = task.algorithm == Algorithm::dot;
  const Expected total(is_dot ? dot(in.first(half), in.last(half)) : in[first_greatest(in)], half);
  return first_difference(result, exact || !is_dot, [total](std::size_t /*only*/) { return total; });
}

std::string Checker::check_returned(const Task& task, std::size_t returned) const {
  const std::size_t right = task.algorithm == Algorithm::copy_if
                                ? task.kept
                                : first_greatest(items_of<const float>(input_).first(task.count));
  return returned == right ? "" : fmt::format("it returned {}, not {}", returned, right);
}

}  // namespace bench
