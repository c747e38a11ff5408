#include "grouping_checker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>

#include "blocks.hpp"
#include "difference.hpp"

namespace bench {
namespace {

/// A number of units of 2^-64, which holds any sum of Values.
__extension__ using Fixed = __int128;

template <class T>
Fixed fixed_sum(std::span<const T> items) {
  Fixed sum = 0;
  for (const double item : items) {
    const auto quarters = static_cast<std::int64_t>(item * 4);
    const auto rest = static_cast<std::int64_t>((item * 4 - static_cast<double>(quarters)) * 0x1p62);
    sum += Fixed{quarters} * (Fixed{1} << 62U) + rest;
  }
  return sum;
}

/// Only the conversion from the integer rounds.
template <class T>
T exact_sum(std::span<const T> items) {
  const auto rounded = [](Fixed sum) { return static_cast<T>(sum) * T{0x1p-64}; };
  if (items.size() <= kBlockItems) return rounded(fixed_sum(items));
  std::vector<Fixed> sums(block_count(items.size()));
  for_each_block(items.size(), [&](std::size_t begin, std::size_t end) {
    sums[begin / kBlockItems] = fixed_sum(items.subspan(begin, end - begin));
  });
  return rounded(std::accumulate(sums.begin(), sums.end(), Fixed{0}));
}

template <class T>
T total_of(std::span<const T> items, Fold fold) {
  if constexpr (std::is_floating_point_v<T>) {
    if (fold == Fold::exact_sum) return exact_sum(items);
  }
  return fold == Fold::max ? reference::reduce(items, reference::max) : reference::reduce(items);
}

/// The groups of a task, in the order of a reduce's results.
struct Membership {
  const Task& task;
  const Bins* bins;  ///< Null if each group is a range.
  std::span<const std::uint32_t> used;

  [[nodiscard]] std::size_t count() const { return task.is_scan() ? task.grouping.bins : task.output_count(); }

  [[nodiscard]] std::span<const std::uint32_t> members(std::size_t group) const {
    return bins->members(used.empty() ? group / task.items_per_index() : used[group]);
  }

  [[nodiscard]] std::size_t size_of(std::size_t group) const {
    return bins ? members(group).size() : task.range_length();
  }

  /// Calls `f(group, items)` for each, on all cores.
  template <class T, class F>
  void for_each(std::span<const T> in, const F& f) const {
    const std::size_t columns = task.items_per_index();
    for_each_index(count(), count() / (1024 * host_threads()) + 1, [&](std::size_t group) {
      if (!bins) return f(group, in.subspan(group * task.range_step(), task.range_length()));
      std::vector<T> items(size_of(group));
      std::ranges::transform(members(group), items.begin(),
                             [&, column = group % columns](std::size_t row) { return in[row * columns + column]; });
      return f(group, std::span<const T>(items));
    });
  }
};

template <class T>
void work_out(const Membership& groups, std::span<const T> in, std::span<T> out) {
  groups.for_each(in, [&](std::size_t group, std::span<const T> items) {
    if (groups.task.is_scan()) {
      const std::vector<T> prefixes = reference::inclusive_scan(items);
      const std::span<const std::uint32_t> members = groups.members(group);
      for (std::size_t i = 0; i < members.size(); ++i) out[members[i]] = prefixes[i];
    } else {
      out[group] = total_of(items, groups.task.grouping.fold);
    }
  });
}

template <class T>
std::string compare(const Membership& groups, std::span<const T> right, std::span<const T> result, bool exact) {
  const Task& task = groups.task;
  // The allowance for rounding is for items of up to 1, so each of these counts as many.
  const std::size_t magnitude = task.grouping.values == Values::spread ? std::size_t{1} << 30U : 2;
  const auto expected = [&](std::size_t i) {
    const std::size_t group = task.is_scan() ? static_cast<std::size_t>(task.grouping.indices[i]) : i;
    return std::pair(right[i], groups.size_of(group) * magnitude);
  };
  return first_difference(result, exact || task.grouping.fold == Fold::max, expected, right.data());
}

}  // namespace

std::size_t GroupingChecker::start(const Task& task) {
  task_ = task;
  answers_.reset();
  used_.clear();
  if (task.grouping.groups != Groups::keys) return 0;
  const Bins& counted = bins();
  for (std::uint32_t bin = 0; bin < task.grouping.bins; ++bin) {
    if (counted.size_of(bin) != 0) used_.push_back(bin);
  }
  return task_.kept = used_.size();
}

Bins& GroupingChecker::bins() {
  const Grouping& grouping = task_.grouping;
  const std::tuple wanted(grouping.indices.size(), grouping.bins, grouping.skew);
  if (!bins_ || binned_ != wanted) bins_.emplace(grouping.indices, grouping.bins);
  binned_ = wanted;
  return *bins_;
}

std::string GroupingChecker::check(std::span<const std::byte> input, std::span<const std::byte> result, bool exact) {
  if (task_.grouping.fold == Fold::count) {
    return first_difference(items_of<const std::uint32_t>(result), true, [&counted = bins()](std::size_t bin) {
      return std::pair<std::uint32_t, std::size_t>(static_cast<std::uint32_t>(counted.size_of(bin)), 1);
    });
  }
  Membership groups{task_, nullptr, used_};
  if (task_.grouping.bins != 0) {
    bins().sort();
    groups.bins = &bins();
  }
  return task_.visit_grouped_item([&]<class T>(T) {
    if (!answers_) work_out(groups, items_of<const T>(input), items_of<T>(answers_.emplace(result.size()).bytes()));
    return compare(groups, items_of<const T>(answers_->bytes()), items_of<const T>(result), exact);
  });
}

std::string GroupingChecker::check_keys(std::span<const std::uint32_t> keys) const {
  if (keys.size() != used_.size()) return fmt::format("there are {} groups, not {}", keys.size(), used_.size());
  const std::string difference = first_difference(keys, true, [this](std::size_t group) {
    return std::pair<std::uint32_t, std::size_t>(used_[group] * task_.grouping.key_step(), 1);
  });
  return difference.empty() ? "" : "of the keys, " + difference;
}

}  // namespace bench
