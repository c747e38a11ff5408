#include "calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <random>
#include <span>
#include <upsweep/reference.hpp>

namespace soak {
namespace {

namespace reference = up::reference;

constexpr std::size_t kSizes = 24;
constexpr auto kIsPositive = [](auto v) { return v > 0; };

void add_calls(const up::Queue& q, const std::vector<float>& items, const std::vector<int>& keys,
               std::vector<Case>& calls) {
  const auto add = [&](const char* name, std::vector<float> expected, const auto& run) {
    calls.push_back({fmt::format("{} of {} items", name, items.size()), std::move(expected), run});
  };
  const auto x = q.upload(items);
  add("scan", reference::inclusive_scan(items), [x](auto& on, auto& y) { up::inclusive_scan(on, x, y); });
  add("exclusive scan", reference::exclusive_scan(items, reference::plus, 0.5F),
      [x](auto& on, auto& y) { up::exclusive_scan(on, x, y, up::plus, 0.5F); });

  const float sum = reference::reduce(items);
  add("reduce", {sum}, [x](auto& on, auto& y) { up::reduce(on, x, y); });
  std::vector<float> centred = items;
  for (float& item : centred) item -= sum;
  add("map with a Scalar", centred, [x](auto& on, auto& y) { up::map(on, x - up::reduce(on, x), y); });

  std::vector<float> positive;
  std::ranges::copy_if(items, std::back_inserter(positive), kIsPositive);
  add("copy_if", positive, [x](auto& on, auto& y) { up::copy_if(on, x, y, kIsPositive); });

  const auto offsets = reference::offsets_of_runs(keys);
  add("scan by key", reference::inclusive_scan_by_offsets(items, offsets),
      [by_key = up::by_key(x, q.upload(keys))](auto& on, auto& y) { up::inclusive_scan(on, by_key, y); });
  add("reduce by offsets", reference::reduce_by_offsets(items, offsets),
      [by_offsets = up::by_offsets(x, q.upload(offsets))](auto& on, auto& y) { up::reduce(on, by_offsets, y); });
  add("for_each of ranges", items, [x, ends = q.upload(offsets)](auto& on, auto& y) {
    const std::size_t count = ends.size() - 1;
    up::for_each(on, up::by_ranges(up::iota(x.size()), ends.slice(0, count), ends.slice(1, count)),
                 [&](auto /*range*/, auto at) { up::store(y, at, x[at]); });
  });

  const auto sorted = reference::sort(items);
  add("sort", sorted, [x](auto& on, auto& y) { up::sort(on, x, y); });
  add("sort by offsets", reference::sort_by_offsets(items, offsets, up::descending),
      [by_offsets = up::by_offsets(x, q.upload(offsets))](auto& on, auto& y) {
        up::sort(on, by_offsets, y, up::descending);
      });
  add("top_k", reference::top_k(items, (items.size() + 99) / 100), [x](auto& on, auto& y) { up::top_k(on, x, y); });
  add("partition", reference::partition(items, kIsPositive).first,
      [x](auto& on, auto& y) { up::partition(on, x, y, kIsPositive); });
  const auto tail = std::span(sorted).subspan(sorted.size() / 2);
  add("merge", reference::merge(sorted, tail),
      [a = q.upload(sorted), b = q.upload(tail)](auto& on, auto& y) { up::merge(on, a, b, y); });

  add("nth_element", {sorted[sorted.size() / 3]},
      [x](auto& on, auto& y) { up::fill(on, y, up::nth_element(on, x, x.size() / 3)); });
  add("set_union", reference::set_union(sorted, tail),
      [a = q.upload(sorted), b = q.upload(tail)](auto& on, auto& y) { up::set_union(on, a, b, y); });

  const auto bins = static_cast<std::size_t>(std::sqrt(static_cast<double>(items.size())));
  std::vector<std::size_t> indices(keys.size());
  std::ranges::transform(keys, indices.begin(), [&](int key) { return static_cast<std::size_t>(key) * 7 % bins; });
  const auto at = q.upload(indices);
  const auto counts = reference::histogram(indices, bins);
  add("histogram", {counts.begin(), counts.end()}, [at](auto& on, auto& y) { up::histogram(on, at, y); });
  add("sums by index", reference::reduce_by_index(items, indices, bins),
      [x, at](auto& on, auto& y) { up::reduce(on, up::by_index(x, at), y); });
  add("exact sums by index", reference::reduce_by_index(items, indices, bins, reference::exact_sum),
      [x, at](auto& on, auto& y) { up::reduce(on, up::by_index(x, at), y, up::exact_sum); });
  add("group_by", reference::reduce_by_group(items, indices).second,
      [x, at](auto& on, auto& y) { up::reduce(on, up::group_by(x, at), y); });
  add("exact sum of chunks", {reference::reduce(items, reference::exact_sum)}, [x](auto& on, auto& y) {
    const up::Carry<float> carry;
    up::reduce(on, x.slice(0, x.size() / 3), up::discard, up::exact_sum, carry);
    up::reduce(on, x.slice(x.size() / 3, x.size() - x.size() / 3), y, up::exact_sum, carry);
  });

  constexpr std::size_t kRow = 100;
  std::vector<float> rows;
  for (std::size_t first = 0; first + kRow <= items.size(); first += kRow)
    std::ranges::copy(reference::inclusive_scan(std::span(items).subspan(first, kRow)), std::back_inserter(rows));
  const auto whole = x.slice(0, rows.size());
  add("scan of rows", rows, [whole](auto& on, auto& y) { up::inclusive_scan(on, up::rows(whole, kRow), y); });

  const std::size_t height = rows.size() / kRow;
  std::vector<float> lowered;
  std::vector<float> turned;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    lowered.push_back(items[i] - std::ranges::max(std::span(items).subspan(i / kRow * kRow, kRow)));
    turned.push_back(items[i % height * kRow + i / height]);
  }
  add("fused rows", lowered, [whole](auto& on, auto& y) {
    up::map(on, whole - up::per_row(up::totals(up::rows(whole, kRow), up::max), kRow), y);
  });
  add("transpose", turned, [whole, height](auto& on, auto& y) { up::map(on, up::transposed(whole, height, kRow), y); });
}

}  // namespace

std::vector<Case> make_calls(const up::Queue& q, std::size_t longest) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same calls
  std::vector<Case> calls;
  for (std::size_t step = 1; step <= kSizes; ++step) {
    const double share = static_cast<double>(step) / kSizes;
    std::vector<float> items(static_cast<std::size_t>(std::pow(static_cast<double>(longest), share)));
    std::vector<int> keys(items.size());
    std::ranges::generate(items, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
    std::ranges::generate(keys, [&, key = 0]() mutable { return key += random() % 16 == 0 ? 1 : 0; });
    add_calls(q, items, keys, calls);
  }
  return calls;
}

}  // namespace soak
