#include "ordering_checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <set>
#include <type_traits>
#include <utility>
#include <vector>

#include "host.hpp"
#include "random.hpp"

namespace bench {
namespace {

using Word = std::uint32_t;
using Span = std::span<const Word>;

/// The sum of `term(i)` for each i below `count`.
template <class Term>
std::uint64_t sum_over(std::size_t count, const Term& term) {
  std::atomic<std::uint64_t> total = 0;
  for_each_block(count, [&](std::size_t begin, std::size_t end) {
    std::uint64_t sum = 0;
    for (std::size_t i = begin; i < end; ++i) sum += term(i);
    total += sum;
  });
  return total;
}

std::string first_of(const std::vector<std::string>& faults) {
  const auto found = std::ranges::find_if_not(faults, &std::string::empty);
  return found == faults.end() ? "" : *found;
}

/// Names the first item for which `is_right` fails.
template <class Test>
std::string first_fault(std::size_t count, const char* fault, const Test& is_right) {
  std::vector<std::string> faults(block_count(count));
  for_each_block(count, [&](std::size_t begin, std::size_t end) {
    std::size_t i = begin;
    while (i < end && is_right(i)) ++i;
    if (i < end) faults[begin / kBlockItems] = fmt::format("item {} {}", i, fault);
  });
  return first_of(faults);
}

std::uint64_t segment_of(const Task& task, std::size_t i) {
  if (task.is_ragged()) return static_cast<std::uint64_t>(task.ragged.keys[i]);
  return task.cut == Cut::none ? 0 : i / task.width;
}

/// Equal keys have the same bits, so order and a checksum of each key with its segment leave one right result.
template <class T>
std::string check_sorted(const Task& task, std::span<const T> in, std::span<const T> out) {
  const auto hash = [](T key, std::uint64_t segment) {
    return random_bits(std::bit_cast<std::conditional_t<sizeof(T) == 4, Word, std::uint64_t>>(key) + (segment << 32U));
  };
  const std::uint64_t imbalance = sum_over(in.size(), [&](std::size_t i) {
    const std::uint64_t segment = segment_of(task, i);
    return hash(in[i], segment) - hash(out[i], segment);
  });
  if (imbalance != 0) return "its keys are not those of the input, segment by segment";
  return first_fault(out.size(), "is out of order", [&](std::size_t i) {
    return i == 0 || out[i - 1] <= out[i] || segment_of(task, i - 1) != segment_of(task, i);
  });
}

/// If (key, position) rises strictly, no position comes twice, and ties are in their first order. `keys` may be empty.
std::string check_positions(Span in, Span keys, Span positions) {
  std::string fault = first_fault(in.size(), "is no position", [=](std::size_t i) { return positions[i] < in.size(); });
  if (!fault.empty()) return fault;
  const auto ranked = [=](std::size_t i) { return std::uint64_t{in[positions[i]]} << 32U | positions[i]; };
  return first_fault(in.size(), "is out of stable order, or has lost its key", [=](std::size_t i) {
    return (i == 0 || ranked(i - 1) < ranked(i)) && (keys.empty() || keys[i] == in[positions[i]]);
  });
}

std::string check_median(Span in, Word median) {
  const std::uint64_t below = sum_over(in.size(), [=](std::size_t i) { return in[i] < median ? 1U : 0U; });
  const std::uint64_t equal = sum_over(in.size(), [=](std::size_t i) { return in[i] == median ? 1U : 0U; });
  if (below <= in.size() / 2 && in.size() / 2 < below + equal) return "";
  return fmt::format("{} keys are below {} and {} equal it, so it is not the median", below, median, equal);
}

std::string check_bounds(Span sorted, Span queries, Span places) {
  return first_fault(places.size(), "is not the lower bound", [=](std::size_t i) {
    const std::size_t place = places[i];
    if (place > sorted.size()) return false;
    return (place == 0 || sorted[place - 1] < queries[i]) && (place == sorted.size() || queries[i] <= sorted[place]);
  });
}

std::string check_top(Span in, Span out, Leeway leeway) {
  std::vector<Word> right(out.size());
  std::ranges::partial_sort_copy(in, right, std::greater{});
  const bool agree =
      leeway == Leeway::any_order ? std::ranges::is_permutation(out, right) : std::ranges::equal(out, right);
  return agree ? "" : "they are not the greatest keys, in descending order";
}

bool is_top_of_row(std::span<const float> row, std::span<const float> keys, Span columns, Leeway leeway) {
  // Negated, the pairs ascend in the order of a stable descending sort.
  std::set<std::pair<float, std::size_t>> top;
  for (std::size_t column = 0; column < row.size(); ++column) {
    if (top.size() == keys.size() && -row[column] >= top.rbegin()->first) continue;
    top.emplace(-row[column], column);
    if (top.size() > keys.size()) top.erase(std::prev(top.end()));
  }
  std::size_t i = 0;
  for (const auto& [negated, column] : top) {
    if (keys[i] != -negated || columns[i] >= row.size() || row[columns[i]] != keys[i]) return false;
    if (leeway == Leeway::none ? columns[i] != column : std::ranges::count(columns, columns[i]) != 1) return false;
    ++i;
  }
  return true;
}

std::string check_top_of_rows(const Task& task, std::span<const float> in, std::span<const float> keys, Span columns,
                              Leeway leeway) {
  std::vector<std::string> faults(task.segments());
  for_each_index(faults.size(), 1, [&](std::size_t row) {
    if (!is_top_of_row(in.subspan(row * task.width, task.width), keys.subspan(row * kTopLogits, kTopLogits),
                       columns.subspan(row * kTopLogits, kTopLogits), leeway)) {
      faults[row] = fmt::format("row {} has not its greatest keys in order, with their columns", row);
    }
  });
  return first_of(faults);
}

/// The keys that a block of the input gives to the output.
using Piece = std::function<std::vector<Word>(std::size_t begin, std::size_t end)>;

template <class Test>
Piece those_that(Span in, Test passes) {
  return [=](std::size_t begin, std::size_t end) {
    std::vector<Word> piece(end - begin);
    std::size_t size = 0;
    for (std::size_t i = begin; i < end; ++i) {
      piece[size] = in[i];
      size += passes(i) ? 1U : 0U;
    }
    piece.resize(size);
    return piece;
  };
}

/// A block takes from both halves all the keys from its own first to the next block's, so that no run is cut.
Piece in_both_halves(Span in) {
  return [a = in.first(in.size() / 2), b = in.subspan(in.size() / 2)](std::size_t begin, std::size_t end) {
    const auto at = [a](Span half, std::size_t i) {
      return i < a.size() ? std::ranges::lower_bound(half, a[i]) : half.end();
    };
    std::vector<Word> piece;
    std::set_intersection(at(a, begin), at(a, end), at(b, begin), at(b, end), std::back_inserter(piece));
    return piece;
  };
}

Piece kept_by(Job job, Span in) {
  if (job == Job::set_intersection) return in_both_halves(in);
  if (job == Job::unique) return those_that(in, [in](std::size_t i) { return i == 0 || in[i] != in[i - 1]; });
  return those_that(in, [in](std::size_t i) { return IsOdd{}(in[i]); });
}

/// Where each block's piece starts, and the last ends.
std::vector<std::size_t> starts_of(std::size_t count, const Piece& piece) {
  std::vector<std::size_t> starts(block_count(count) + 1);
  for_each_block(
      count, [&](std::size_t begin, std::size_t end) { starts[begin / kBlockItems + 1] = piece(begin, end).size(); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

/// `out` must be the pieces laid end to end, or that backwards. It has their size.
std::string check_pieces(std::size_t count, const Piece& piece, Span out, bool is_backwards) {
  const std::vector<std::size_t> starts = starts_of(count, piece);
  std::vector<std::string> faults(block_count(count));
  for_each_block(count, [&](std::size_t begin, std::size_t end) {
    std::size_t i = starts[begin / kBlockItems];
    for (const Word key : piece(begin, end)) {
      const std::size_t place = is_backwards ? out.size() - 1 - i : i;
      if (out[place] != key) {
        faults[begin / kBlockItems] = fmt::format("item {} is {}, not {}", place, out[place], key);
        return;
      }
      ++i;
    }
  });
  return first_of(faults);
}

std::string check_selected(const Task& task, Span in, Span out, Leeway leeway) {
  std::string fault = check_pieces(in.size(), kept_by(task.ordering.job, in), out.first(task.kept), false);
  if (!fault.empty() || task.ordering.job != Job::partition) return fault;
  const Piece rest = those_that(in, [in](std::size_t i) { return !IsOdd{}(in[i]); });
  fault = check_pieces(in.size(), rest, out.subspan(task.kept), leeway == Leeway::reversed_rest);
  return fault.empty() ? "" : "of those that fail, " + fault;
}

}  // namespace

std::size_t count_kept(const Task& task, std::span<const std::byte> input) {
  return starts_of(task.count, kept_by(task.ordering.job, items_of<const Word>(input).first(task.count))).back();
}

std::string check_ordering(const Task& task, std::span<const std::byte> input, std::span<const std::byte> result,
                           Leeway leeway) {
  input = input.first(task.input_bytes());
  const Span in = items_of<const Word>(input);
  const Span out = items_of<const Word>(result);
  const Span positions = out.last(task.output_count());
  if (task.ordering.returns_count()) return check_selected(task, in, out, leeway);
  switch (task.ordering.job) {
    case Job::pairs:
    case Job::argsort:
      return check_positions(in, out.first(out.size() - positions.size()), positions);
    case Job::top_k:
      return check_top(in, out, leeway);
    case Job::top_k_of_rows:
      return check_top_of_rows(task, items_of<const float>(input), items_of<const float>(result), positions, leeway);
    case Job::nth_element:
      return check_median(in, out.front());
    case Job::lower_bound:
      return check_bounds(in.first(in.size() / 2), in.subspan(in.size() / 2), positions);
    default:
      return task.ordering.visit_key(
          [&]<class T>(T) { return check_sorted(task, items_of<const T>(input), items_of<const T>(result)); });
  }
}

}  // namespace bench
