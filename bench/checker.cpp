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

template <class Item>
auto tabulate(std::size_t begin, std::size_t end, const Item& item) {
  std::vector<decltype(item(begin))> items(end - begin);
  for (std::size_t i = begin; i < end; ++i) items[i - begin] = item(i);
  return items;
}

/// The reference's inclusive scan of each `item(i)`, on all cores, given to `put(i, prefix)`. In the tree order, an
/// aligned block that starts from the prefix before it gives the bits of the whole array's scan, except at its last
/// item, which the scan of the blocks' totals gives.
template <class Item, class Op, class Put>
void scan_in_blocks(std::size_t count, const Item& item, const Op& op, const Put& put) {
  using A = decltype(item(count));
  std::vector<A> totals((count + kBlockItems - 1) / kBlockItems);
  for_each_block(count, [&](std::size_t begin, std::size_t end) {
    totals[begin / kBlockItems] = reference::reduce(tabulate(begin, end, item), op);
  });
  const std::vector<A> ends = reference::inclusive_scan(totals, op);
  for_each_block(count, [&](std::size_t begin, std::size_t end) {
    const std::size_t index = begin / kBlockItems;
    std::vector<A> block = tabulate(begin, end, item);
    block = index == 0 ? reference::inclusive_scan(block, op) : reference::inclusive_scan(block, op, ends[index - 1]);
    if (block.size() == kBlockItems) block.back() = ends[index];
    for (std::size_t i = begin; i < end; ++i) put(i, block[i - begin]);
  });
}

/// Each row or column goes to the thread whose block it would start in, were the lines laid end to end.
void scan_lines(const Task& task, std::span<const float> in, std::span<float> out) {
  const std::size_t length = task.count / task.segments();
  const std::size_t stride = task.cut == Cut::rows ? 1 : task.width;
  for_each_block(task.count, [&](std::size_t begin, std::size_t end) {
    std::vector<float> items;
    for (std::size_t line = (begin + length - 1) / length; line * length < end; ++line) {
      const std::size_t first = task.cut == Cut::rows ? line * length : line;
      items.resize(length);
      for (std::size_t i = 0; i < length; ++i) items[i] = in[first + i * stride];
      items = reference::inclusive_scan(items);
      for (std::size_t i = 0; i < length; ++i) out[first + i * stride] = items[i];
    }
  });
}

void scan_ragged(const Task& task, std::span<const float> in, std::span<float> out) {
  const auto keys = task.ragged.keys;
  scan_in_blocks(
      task.count, [&](std::size_t i) { return std::pair(i == 0 || keys[i] != keys[i - 1], in[i]); },
      reference::within_segments(reference::plus),
      [&](std::size_t i, std::pair<bool, float> prefix) { out[i] = prefix.second; });
}

/// The index of a segment's last item.
std::size_t last_of(const Task& task, std::size_t segment) {
  if (task.is_ragged()) return task.ragged.offsets[segment + 1] - 1;
  if (task.cut == Cut::none) return task.count - 1;
  return task.cut == Cut::rows ? (segment + 1) * task.width - 1 : task.count - task.width + segment;
}

/// The number of items before this one in its segment.
std::size_t rank_of(const Task& task, std::size_t i) {
  if (task.is_ragged()) return i - task.ragged.offsets[static_cast<std::size_t>(task.ragged.keys[i])];
  if (task.cut == Cut::none) return i;
  return task.cut == Cut::rows ? i % task.width : i / task.width;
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
  const Stream stream(input_key(task), task.in_offset, task.is_ragged() ? Cut::keys : task.cut, task.width,
                      task.cut == Cut::none ? 0 : task.count);
  if (stream_ == stream) return out;
  stream_.reset();
  if (task.cut == Cut::none) {
    const auto in = items_of<const T>(input_).subspan(task.in_offset);
    scan_in_blocks(
        in.size(), [in](std::size_t i) { return load<W>(in[i]); },
        [](T first, T second) { return combine(first, second); }, [out](std::size_t i, T prefix) { out[i] = prefix; });
  } else {
    (task.is_ragged() ? scan_ragged : scan_lines)(task, items_of<const float>(input_),
                                                  items_of<float>(prefixes_.bytes()));
  }
  stream_ = stream;
  return out;
}

std::string Checker::check(const Task& task, std::span<const std::byte> result, bool exact) {
  const auto compare = [&]<class W>(W) {
    using T = typename W::Item;
    using Expected = std::pair<T, std::size_t>;
    const auto items = items_of<const T>(result);
    if constexpr (W::kPrimitive == Primitive::map) {
      const auto in = items_of<const T>(input_).subspan(task.in_offset);
      return first_difference(items, exact, [&task, in](std::size_t i) {
        return Expected(task.cut == Cut::rows ? in[i] - in[i / task.width] : 2 * load<W>(in[i]) + 1, 1);
      });
    } else {
      return first_difference(items, exact, [&task, inclusive = prefixes<W>(task)](std::size_t i) {
        if (W::kPrimitive == Primitive::exclusive_scan) return Expected(i == 0 ? T{} : inclusive[i - 1], i);
        const std::size_t last = W::kPrimitive == Primitive::reduce ? last_of(task, i) : i;
        return Expected(inclusive[last], rank_of(task, last) + 1);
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

std::string Checker::check_run_keys(const Task& task, std::span<const std::int32_t> keys) {
  if (keys.size() != task.segments()) return fmt::format("there are {} runs, not {}", keys.size(), task.segments());
  const std::string difference = first_difference(keys, true, [](std::size_t run) {
    return std::pair<std::int32_t, std::size_t>(static_cast<std::int32_t>(run), 1);
  });
  return difference.empty() ? "" : "of the keys, " + difference;
}

}  // namespace bench
