#include "checker.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <type_traits>
#include <upsweep/reference.hpp>
#include <variant>
#include <vector>

#include "blocks.hpp"
#include "difference.hpp"

namespace bench {
namespace {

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
  if (task.has_algorithm()) return check_algorithm(task, result, exact);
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
