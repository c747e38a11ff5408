#include "checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <mutex>
#include <type_traits>
#include <upsweep/reference.hpp>
#include <variant>
#include <vector>

namespace bench {
namespace {

namespace reference = upsweep::reference;

template <class T>
T combine(T first, T second) {
  if constexpr (std::is_same_v<T, Affine>) {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  } else {
    return static_cast<T>(first + second);
  }
}

template <class W, class T>
T load(T item) {
  if constexpr (W::kFused) item = 2 * item + 1;
  return item;
}

/// The reference's inclusive scan, on all cores. In the tree order, an aligned block that starts from the prefix before
/// it gives the bits of the whole array's scan, except at its last item, which the scan of the blocks' totals gives.
template <class W, class T>
void scan_in_blocks(std::span<const T> in, std::span<T> out) {
  const auto op = [](T first, T second) { return combine(first, second); };
  std::vector<T> totals((in.size() + kBlockItems - 1) / kBlockItems);
  for_each_block(in.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) out[i] = load<W>(in[i]);
    totals[begin / kBlockItems] = reference::reduce(out.subspan(begin, end - begin), op);
  });
  const std::vector<T> ends = reference::inclusive_scan(totals, op);
  for_each_block(in.size(), [&](std::size_t begin, std::size_t end) {
    const std::size_t index = begin / kBlockItems;
    const std::span<T> block = out.subspan(begin, end - begin);
    std::ranges::copy(
        index == 0 ? reference::inclusive_scan(block, op) : reference::inclusive_scan(block, op, ends[index - 1]),
        block.begin());
    if (block.size() == kBlockItems) block.back() = ends[index];
  });
}

/// Whether two results that each combine `terms` items agree. A running sum of our inputs is a random walk: each of
/// n additions errs by about epsilon * sqrt(n), in either direction, so the sum errs by about epsilon * n.
template <class T>
bool agree(T a, T b, std::size_t terms, bool exact) {
  if constexpr (std::is_same_v<T, Affine>) {
    return agree(a.scale, b.scale, terms, exact) && agree(a.shift, b.shift, terms, exact);
  } else if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    if (exact) return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
    return std::abs(a - b) <= 8 * std::numeric_limits<T>::epsilon() * static_cast<T>(terms);
  } else {
    return a == b;
  }
}

template <class T>
std::string describe(T item) {
  if constexpr (std::is_same_v<T, Affine>) {
    return fmt::format("({}, {})", item.scale, item.shift);
  } else {
    return fmt::format("{}", item);
  }
}

/// `expected(i)` gives the right item, and the number of items that it combines.
template <class T, class Expected>
std::string first_difference(std::span<const T> result, bool exact, const Expected& expected) {
  std::mutex mutex;
  std::size_t first = result.size();
  for_each_block(result.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto [right, terms] = expected(i);
      if (agree(result[i], right, terms, exact)) continue;
      const std::scoped_lock lock(mutex);
      first = std::min(first, i);
      return;
    }
  });
  if (first == result.size()) return {};
  return fmt::format("item {} is {}, not {}", first, describe(result[first]), describe(expected(first).first));
}

}  // namespace

template <class W>
std::span<const typename W::Item> Checker::prefixes(const Task& task) {
  using T = typename W::Item;
  const std::span<T> out = items_of<T>(prefixes_.bytes());
  const std::pair stream(input_key(task), task.in_offset);
  if (stream_ != stream) {
    scan_in_blocks<W>(items_of<const T>(input_).subspan(task.in_offset), out);
    stream_ = stream;
  }
  return out;
}

std::string Checker::check(const Task& task, std::span<const std::byte> result, bool exact) {
  const auto compare = [&]<class W>(W) {
    using T = typename W::Item;
    using Expected = std::pair<T, std::size_t>;
    const auto items = items_of<const T>(result);
    if constexpr (W::kPrimitive == Primitive::map) {
      const auto in = items_of<const T>(input_).subspan(task.in_offset);
      return first_difference(items, exact, [in](std::size_t i) { return Expected(2 * load<W>(in[i]) + 1, 1); });
    } else {
      return first_difference(items, exact, [&task, inclusive = prefixes<W>(task)](std::size_t i) {
        std::size_t terms = W::kPrimitive == Primitive::inclusive_scan ? i + 1 : i;
        if (W::kPrimitive == Primitive::reduce) terms = task.count;
        return Expected(terms == 0 ? T{} : inclusive[terms - 1], terms);
      });
    }
  };
  return std::visit(compare, task.work);
}

std::string Checker::check_copy(std::span<const std::byte> result) const {
  const auto words = items_of<const std::uint32_t>(input_);
  return first_difference(items_of<const std::uint32_t>(result), true,
                          [words](std::size_t i) { return std::pair<std::uint32_t, std::size_t>(words[i], 1); });
}

}  // namespace bench
