#include "cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

#include "scenarios/scenario.hpp"

namespace bench {
namespace {

/// So many floats and their results fit in one core's L2 cache.
constexpr std::size_t kCachedItems = std::size_t{1} << 15;

/// As a width, it makes one segment of however many items there are.
constexpr std::size_t kAllItems = std::numeric_limits<std::size_t>::max();

Task doing(const AnyWork& work, Algorithm algorithm, std::size_t count = 0) {
  return {.work = work, .count = count, .algorithm = algorithm};
}

Task shifted(const AnyWork& work, std::size_t in_offset, std::size_t out_offset) {
  return {.work = work, .in_offset = in_offset, .out_offset = out_offset};
}

Task divided(const AnyWork& work, Cut cut, std::size_t width = 0) { return {.work = work, .cut = cut, .width = width}; }

void append(std::vector<Case>& cases, const std::vector<Case>& more) {
  cases.insert(cases.end(), more.begin(), more.end());
}

std::vector<Case> cases_with_own_sizes() {
  std::vector<Case> cases = {
      {"call/map", {Map<float>{}, 16}},
      {"call/reduce", {Reduce<float>{}, 16}},
      {"call/scan", {Scan<float>{}, 16}},

      {"enqueue/map", {.work = Map<float>{}, .count = 1024, .clock = Clock::host}},
      {"enqueue/reduce", {.work = Reduce<float>{}, .count = 1024, .clock = Clock::host}},
      {"enqueue/scan", {.work = Scan<float>{}, .count = 1024, .clock = Clock::host}},
  };
  for (const auto& [name, work] :
       {std::pair<const char*, AnyWork>("scan", Scan<float>{}), {"reduce", Reduce<float>{}}}) {
    for (unsigned power = 10; power <= 38; ++power) {
      cases.push_back({fmt::format("sweep/{}/{}", name, power), {work, std::size_t{1} << power}});
    }
  }
  return cases;
}

// A reduce follows the scan whose prefixes check it.
std::vector<Case> segmented_cases() {
  std::vector<Case> cases;
  const auto add_lines = [&](const char* name, const AnyWork& work, Cut cut, std::size_t width) {
    cases.push_back({fmt::format("{}/{}", name, width), divided(work, cut, width)});
  };
  for (const std::size_t length :
       {3U, 4U, 9U, 17U, 32U, 100U, 129U, 333U, 1000U, 1001U, 1024U, 5000U, 9000U, 65'536U, 1'000'000U, 1U << 24U}) {
    add_lines("rows/scan", Scan<float>{}, Cut::rows, length);
    add_lines("rows/reduce", Reduce<float>{}, Cut::rows, length);
  }
  add_lines("rows/subtract", Map<float>{}, Cut::rows, 1000);
  for (const std::size_t width : {3U, 16U, 17U, 100U, 777U, 1024U, 4099U, 65'536U}) {
    add_lines("columns/scan", Scan<float>{}, Cut::columns, width);
    add_lines("columns/reduce", Reduce<float>{}, Cut::columns, width);
  }
  cases.push_back({"keys/scan", divided(Scan<float>{}, Cut::keys)});
  cases.push_back({"keys/reduce", divided(Reduce<float>{}, Cut::keys)});
  cases.push_back({"offsets/reduce/pareto", divided(Reduce<float>{}, Cut::offsets)});
  return cases;
}

Task ordered(Job job, Keys keys = Keys::random, Cut cut = Cut::none, std::size_t width = 0) {
  return {.work = {}, .cut = cut, .width = width, .ordering = {job, keys}};
}

std::vector<Case> ordering_cases() {
  constexpr auto kPlain = "order/sort/u32";
  std::vector<Case> cases = {
      {kPlain, ordered(Job::sort)},
      {"order/pairs", ordered(Job::pairs)},
      {"order/argsort", ordered(Job::argsort)},
      {"order/compare", ordered(Job::compare), kPlain},
      {"order/partition", ordered(Job::partition)},
      {"order/top_k/1000", ordered(Job::top_k)},
      {"order/nth_element", ordered(Job::nth_element)},
  };
  for (unsigned power = 10; power <= 38; ++power) {
    cases.push_back({fmt::format("order/sweep/{}", power), ordered(Job::sort)});
    cases.back().task.count = std::size_t{1} << power;
  }
  for (const std::size_t length : {8U, 100U, 1024U, 50'257U}) {
    const std::string by_offsets = fmt::format("order/offsets/{}", length);
    cases.push_back({by_offsets, ordered(Job::sort, Keys::random, Cut::offsets, length)});
    cases.push_back(
        {fmt::format("order/rows/{}", length), ordered(Job::sort, Keys::random, Cut::rows, length), by_offsets});
  }
  append(cases, {
                    {"order/offsets/pareto", ordered(Job::sort, Keys::random, Cut::offsets)},

                    {"order/sort/skewed", ordered(Job::sort, Keys::skewed), kPlain},
                    {"order/sort/sorted", ordered(Job::sort, Keys::sorted), kPlain},
                    {"order/sort/equal", ordered(Job::sort, Keys::equal), kPlain},
                    {"order/sort/f32", ordered(Job::sort, Keys::floats), kPlain},
                    {"order/top_k/rows", ordered(Job::top_k_of_rows, Keys::floats, Cut::rows, kLogitColumns)},
                    {"order/sort/u64", ordered(Job::sort, Keys::wide)},
                    {"order/sort/u64/small", ordered(Job::sort, Keys::wide_small), "order/sort/u64"},

                    {"order/merge", ordered(Job::merge, Keys::sorted_halves)},
                    {"order/unique", ordered(Job::unique, Keys::dense)},
                    {"order/lower_bound", ordered(Job::lower_bound, Keys::sorted_first_half)},
                    {"order/set_intersection", ordered(Job::set_intersection, Keys::dense_halves)},
                });
  return cases;
}

// Plain reduces under names of their own, so that one filter runs the groupings with their yardsticks.
constexpr auto kPlainFloats = "group/plain/f32";
constexpr auto kPlainDoubles = "group/plain/f64";

std::vector<Case> cases_by_offsets() {
  std::vector<Case> cases;
  const auto add = [&](const std::string& lengths, std::size_t width) {
    cases.push_back({"group/offsets/scan/" + lengths, divided(Scan<float>{}, Cut::offsets, width)});
    cases.push_back({"group/offsets/reduce/" + lengths, divided(Reduce<float>{}, Cut::offsets, width)});
  };
  for (const std::size_t length : {1U, 8U, 100U, 1024U, 50'257U, 1U << 20U}) add(std::to_string(length), length);
  add("whole", kAllItems);
  add("pareto", 0);
  cases.push_back({"group/keys/reduce", divided(Reduce<float>{}, Cut::keys)});
  cases.push_back({"group/per_segment", divided(Map<float>{}, Cut::offsets)});
  return cases;
}

Task grouped(const Grouping& grouping, std::size_t width = 0, const AnyWork& work = Reduce<float>{}) {
  return {.work = work, .width = width, .grouping = grouping};
}

std::vector<Case> histogram_cases() {
  std::vector<Case> cases;
  const auto add = [&](std::size_t bins, const char* suffix, Skew skew) {
    cases.push_back({fmt::format("group/histogram/{}{}", bins, suffix),
                     grouped({Groups::indices, Fold::count, bins, skew}), kPlainFloats});
  };
  for (const std::size_t bins : {4U, 256U, 4096U, 1U << 16U, 1U << 20U}) {
    add(bins, "", Skew::even);
    add(bins, "/same", Skew::same);
  }
  for (const std::size_t bins : {1U << 16U, 1U << 20U}) add(bins, "/zipf", Skew::zipf);
  return cases;
}

/// Those with the same indices are neighbours too.
std::vector<Case> cases_by_index() {
  constexpr std::size_t kFew = 4096;
  constexpr std::size_t kMany = std::size_t{1} << 20;
  std::vector<Case> cases = {
      {"group/bins/exact/rows", grouped({Groups::indices, Fold::exact_sum, 50'000, Skew::zipf}, 128), kPlainFloats},
      {"group/bins/plus/rows", grouped({Groups::indices, Fold::plus, 50'000, Skew::zipf}, 128), kPlainFloats},
  };
  const auto add = [&](const char* name, std::size_t bins, Fold fold, const AnyWork& work = Reduce<float>{},
                       Values values = Values::normal) {
    cases.push_back({fmt::format("group/bins/{}/{}", name, bins),
                     grouped({Groups::indices, fold, bins, Skew::even, values}, 0, work), kPlainFloats});
  };
  for (const std::size_t bins : {std::size_t{16}, kFew, kMany, std::size_t{1} << 25}) {
    add("exact", bins, Fold::exact_sum);
    add("plus", bins, Fold::plus);
    if (bins != kFew && bins != kMany) continue;
    add("max", bins, Fold::max);
    if (bins == kFew) add("scan", bins, Fold::plus, Scan<float>{});
    cases.push_back({fmt::format("group/group_by/{}", bins), grouped({Groups::keys, Fold::plus, bins})});
  }
  for (const std::size_t bins : {kFew, kMany}) add("i32", bins, Fold::plus, Reduce<std::int32_t>{});
  for (const std::size_t bins : {kMany, kFew}) add("spread", bins, Fold::exact_sum, Reduce<float>{}, Values::spread);
  return cases;
}

std::vector<Case> grouping_cases() {
  constexpr Grouping kWhole = {Groups::whole, Fold::exact_sum};
  std::vector<Case> cases = {{kPlainFloats, {Reduce<float>{}}}};
  append(cases, cases_by_offsets());
  append(cases, {
                    {"group/ranges/64", grouped({Groups::windows}, 64)},
                    {"group/ranges/5000", grouped({Groups::windows}, 5000)},
                    {"group/exact/f32", grouped(kWhole), kPlainFloats},
                    {"group/exact/rows/16", grouped({Groups::rows, Fold::exact_sum}, 16), kPlainFloats},
                    {"group/exact/rows/4096", grouped({Groups::rows, Fold::exact_sum}, 4096), kPlainFloats},
                });
  append(cases, histogram_cases());
  append(cases, cases_by_index());
  append(cases, {
                    {"group/exact/spread", grouped({Groups::whole, Fold::exact_sum, 0, Skew::even, Values::spread}),
                     kPlainFloats},
                    {kPlainDoubles, {Reduce<double>{}}},
                    {"group/exact/f64", grouped(kWhole, 0, Reduce<double>{}), kPlainDoubles},
                });
  return cases;
}

std::vector<Case> scenario_cases() {
  static const std::vector<std::vector<Scenario>> kFamilies = {scan_scenarios(), host_scenarios(),   loop_scenarios(),
                                                               job_scenarios(),  totals_scenarios(), view_scenarios()};
  std::vector<Case> cases;
  for (const std::vector<Scenario>& family : kFamilies) {
    for (const Scenario& scenario : family)
      cases.push_back({.base = scenario.name, .task = {Map<float>{}}, .scenario = &scenario});
  }
  return cases;
}

/// A case with no count takes any. Those with the same input are neighbours, so that it is generated and uploaded
/// once, and so are those with the same answers.
std::vector<Case> catalogue() {
  std::vector<Case> cases = {
      {"scan/f32/inclusive", {Scan<float>{}}},
      {"scan/f32/exclusive", {ExclusiveScan<float>{}}},
      {"reduce/f32", {Reduce<float>{}}},
      {"map/f32", {Map<float>{}}},

      {"scan/f32/odd", {Scan<float>{}}, "scan/f32/inclusive"},
      {"reduce/f32/odd", {Reduce<float>{}}, "reduce/f32"},
      {"map/f32/odd", {Map<float>{}}, "map/f32"},
  };
  append(cases, cases_with_own_sizes());
  append(cases, {
                    {"scan/f32/reverse", doing(Scan<float>{}, Algorithm::reverse), "scan/f32/inclusive"},
                    {"map/exp", doing(Map<float>{}, Algorithm::exp), "map/f32"},
                    {"map/ops20", doing(Map<float>{}, Algorithm::polynomial), "map/f32"},
                    {"map/ops20/cached", doing(Map<float>{}, Algorithm::polynomial, kCachedItems)},
                    {"map/ops20/fma", doing(Map<float>{}, Algorithm::polynomial_fma), "map/f32"},
                    {"map/ops20/fma/cached", doing(Map<float>{}, Algorithm::polynomial_fma, kCachedItems)},
                    {"copy_if/f32", doing(Map<float>{}, Algorithm::copy_if)},
                    {"argmax/f32", doing(Reduce<float>{}, Algorithm::argmax), "reduce/f32"},
                    {"dot/f32", doing(Reduce<float>{}, Algorithm::dot), "reduce/f32"},
                });
  append(cases, segmented_cases());
  append(cases, scenario_cases());
  append(cases, {
                    {"scan/f32/offset", shifted(Scan<float>{}, 1, 1), "scan/f32/inclusive"},
                    {"scan/f32/offset-in", shifted(Scan<float>{}, 1, 0), "scan/f32/inclusive"},
                    {"reduce/f32/offset", shifted(Reduce<float>{}, 1, 0), "reduce/f32"},
                    {"map/f32/offset", shifted(Map<float>{}, 1, 1), "map/f32"},
                    {"map/f32/offset-in", shifted(Map<float>{}, 1, 0), "map/f32"},

                    {"scan/f32/fused", {Scan<float, true>{}}, "scan/f32/inclusive"},
                    {"reduce/f32/fused", {Reduce<float, true>{}}, "reduce/f32"},
                    {"map/f32/fused", {Map<float, true>{}}, "map/f32"},

                    {"scan/i32/inclusive", {Scan<std::int32_t>{}}},
                    {"scan/i32/exclusive", {ExclusiveScan<std::int32_t>{}}},
                    {"reduce/i32", {Reduce<std::int32_t>{}}},

                    {"scan/f64/inclusive", {Scan<double>{}}},
                    {"scan/f64/exclusive", {ExclusiveScan<double>{}}},
                    {"reduce/f64", {Reduce<double>{}}},

                    {"scan/i64/inclusive", {Scan<std::int64_t>{}}},
                    {"scan/i64/exclusive", {ExclusiveScan<std::int64_t>{}}},

                    {"scan/affine", {Scan<Affine>{}}},
                    {"scan/struct/12", doing(Scan<float>{}, Algorithm::float3)},
                    {"scan/struct/16", doing(Scan<float>{}, Algorithm::float4)},
                    {"scan/struct/32", doing(Scan<float>{}, Algorithm::float8)},
                    {"scan/half", doing(Scan<float>{}, Algorithm::half)},
                    {"scan/u8", {Scan<std::uint8_t>{}}},
                    {"scan/u8-u32", doing(Scan<std::uint8_t>{}, Algorithm::widen)},
                });
  append(cases, ordering_cases());
  append(cases, grouping_cases());
  return cases;
}

/// Adds the case with as many of `items` as suit it, unless none do.
void add_with_items(std::vector<Case>& cases, Case benchmark, std::size_t items) {
  Task& task = benchmark.task;
  const bool counts_in_32_bits =
      task.is_ragged() || task.cut == Cut::offsets || task.is_grouping() || task.ordering.writes_positions();
  if (counts_in_32_bits && items > std::numeric_limits<std::uint32_t>::max()) return;
  if (task.ordering.job == Job::top_k && items < kTopKeys) return;
  if (task.width == kAllItems) task.width = items;
  task.count = task.width == 0 ? items : items - items % task.width;
  if (benchmark.base.ends_with("/odd")) --task.count;
  if (task.count != 0 && task.index_count() >= task.grouping.bins) cases.push_back(std::move(benchmark));
}

}  // namespace

std::string Case::name() const {
  if (size == 0) return base;
  return std::has_single_bit(size) ? fmt::format("{}@2^{}", base, std::countr_zero(size))
                                   : fmt::format("{}@{}", base, size);
}

std::vector<Case> all_cases(std::size_t bytes, std::size_t ordering_bytes) {
  std::vector<Case> cases;
  for (const Case& benchmark : catalogue()) {
    std::size_t room = (benchmark.task.is_ordering() ? ordering_bytes : bytes) / benchmark.task.field_bytes();
    if (benchmark.task.ordering.job == Job::top_k_of_rows) room = std::min(room, kLogitRows * kLogitColumns);
    if (benchmark.task.count == 0) {
      add_with_items(cases, benchmark, room);
    } else if (benchmark.task.count <= room) {
      cases.push_back(benchmark);
    }
  }
  return cases;
}

std::vector<Case> cases_of_sizes(std::span<const std::size_t> sizes) {
  std::vector<Case> cases;
  for (Case& benchmark : catalogue()) {
    if (benchmark.task.count != 0) continue;
    for (const std::size_t size : sizes) {
      benchmark.size = size;
      add_with_items(cases, benchmark, size);
    }
  }
  return cases;
}

}  // namespace bench
