#include "input.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "grouping_input.hpp"
#include "ordering_input.hpp"
#include "random.hpp"

namespace bench {
namespace {

// What is summed has a mean of zero. So no signed sum overflows, and a peer that adds floats one by one stays accurate.
template <class W, class T = typename W::Item>
T random_item(std::size_t index) {
  if constexpr (W::kAffine) {
    // The products of these ratios telescope. Others would overflow, or sink into subnormals, which are slow on a CPU.
    const double scale = (3 + uniform(2 * index + 2)) / (3 + uniform(2 * index));
    return {static_cast<float>(scale), static_cast<float>(uniform(2 * index + 1))};
  } else if constexpr (FloatStruct<T>) {
    std::array<float, sizeof(T) / sizeof(float)> members{};
    for (std::size_t k = 0; k < members.size(); ++k)
      members[k] = static_cast<float>(uniform(index * members.size() + k));
    return std::bit_cast<T>(members);
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, upsweep::half>) {
    return static_cast<T>(W::kFused ? (uniform(index) - 1) / 2 : uniform(index));
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<T>(uniform(index) * (sizeof(T) == 4 ? 0x1p12 : 0x1p42));
  } else {
    return static_cast<T>(random_bits(index));
  }
}

}  // namespace

InputKey input_key(const Task& task) {
  const Keys keys = task.ordering.keys;
  if (task.is_ordering()) return {typeid(Keys), typeid(Keys), false, keys, depends_on_count(keys) ? task.count : 0};
  return visit_stored(task, [&]<class W>(W) {
    if (task.is_grouping())
      return InputKey(typeid(typename W::Item), typeid(Values), task.grouping.values == Values::spread, keys, 0);
    return InputKey(typeid(typename W::Item), typeid(typename W::Output), W::kFused, keys, 0);
  });
}

void generate_input(const Task& task, std::span<std::byte> array) {
  if (task.is_ordering()) {
    generate_keys(task.ordering.keys, array);
  } else if (task.is_grouping() && !std::holds_alternative<Reduce<std::int32_t>>(task.work)) {
    generate_values(task, array);
  } else {
    visit_stored(task, [&]<class W>(W) {
      fill_with(items_of<typename W::Item>(array), [](std::size_t i) { return random_item<W>(i); });
    });
  }
}

std::vector<std::size_t> positives_before_blocks(std::span<const float> items) {
  std::vector<std::size_t> counts(block_count(items.size()) + 1);
  for_each_block(items.size(), [&](std::size_t begin, std::size_t end) {
    const auto count = std::ranges::count_if(items.subspan(begin, end - begin), [](float item) { return item > 0; });
    counts[begin / kBlockItems + 1] = static_cast<std::size_t>(count);
  });
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

ParetoSegments::ParetoSegments(std::size_t count) : keys_(count * sizeof(std::int32_t)) {
  while (offsets_.back() < count) {
    const double length = 4 * std::pow((1 - uniform(offsets_.size())) / 2, -1 / 1.2);
    offsets_.push_back(static_cast<std::uint32_t>(std::min(offsets_.back() + length, static_cast<double>(count))));
  }
  const auto keys = items_of<std::int32_t>(keys_.bytes());
  for_each_block(count, [&](std::size_t begin, std::size_t end) {
    auto next = std::ranges::upper_bound(offsets_, begin);
    for (std::size_t i = begin; i < end; ++i) {
      if (i == *next) ++next;
      keys[i] = static_cast<std::int32_t>(next - offsets_.begin() - 1);
    }
  });
}

Ragged ParetoSegments::first(std::size_t count) {
  first_offsets_.assign(offsets_.begin(), std::ranges::lower_bound(offsets_, count));
  first_offsets_.push_back(static_cast<std::uint32_t>(count));
  return {first_offsets_, items_of<const std::int32_t>(keys_.bytes()).first(count)};
}

}  // namespace bench
