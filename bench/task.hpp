// What the contenders are asked to compute. The peers' compilers read this too, so it includes nothing of Upsweep's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <variant>
#include <vector>

#include "grouping.hpp"
#include "items.hpp"
#include "ordering.hpp"

namespace bench {

/// Reduce and scan add, except that they compose Affine items. Map computes `2 * x + 1`.
enum class Primitive : std::uint8_t { map, reduce, inclusive_scan, exclusive_scan };

/// The part of a task that is known at compile time. A fused primitive takes `2 * x + 1` as its input.
template <Primitive P, class T, bool Fused = false>
struct Work {
  using Item = T;
  using Output = T;
  static constexpr Primitive kPrimitive = P;
  static constexpr bool kFused = Fused;
  static constexpr bool kAffine = std::is_same_v<T, Affine>;
};

template <class T, bool Fused = false>
using Map = Work<Primitive::map, T, Fused>;
template <class T, bool Fused = false>
using Reduce = Work<Primitive::reduce, T, Fused>;
template <class T, bool Fused = false>
using Scan = Work<Primitive::inclusive_scan, T, Fused>;
template <class T>
using ExclusiveScan = Work<Primitive::exclusive_scan, T>;

struct WideningScan : Scan<std::uint8_t> {
  using Output = std::uint32_t;
};

/// Every suite is compiled for each of these.
using AnyWork = std::variant<Map<float>, Map<float, true>,                                              //
                             Reduce<float>, Reduce<float, true>, Reduce<double>, Reduce<std::int32_t>,  //
                             Scan<float>, Scan<float, true>, ExclusiveScan<float>,                      //
                             Scan<double>, ExclusiveScan<double>,                                       //
                             Scan<std::int32_t>, ExclusiveScan<std::int32_t>,                           //
                             Scan<std::int64_t>, ExclusiveScan<std::int64_t>,                           //
                             Scan<std::uint8_t>, Scan<Affine>>;

/// How the items are divided. Only float sums and orderings are, but for one map: it takes from segment s the input's
/// item s.
enum class Cut : std::uint8_t { none, rows, columns, offsets, keys };

/// Segments of many lengths, described in two ways. An item's key is the number of its segment.
struct Ragged {
  std::span<const std::uint32_t> offsets;
  std::span<const std::int32_t> keys;
};

/// A job that takes the place of the plain primitive, and that not every suite has. It is on floats unless it says so.
enum class Algorithm : std::uint8_t {
  none,
  exp,             ///< A map.
  polynomial,      ///< A map: see Polynomial.
  polynomial_fma,  ///< The same, with `fma`.
  copy_if,         ///< A map that keeps the positive items, and returns their number.
  argmax,          ///< A reduce to the first of the greatest items, which returns its index.
  dot,             ///< A reduce of the input's first half times its second.
  reverse,         ///< A scan from the last item to the first.
  half,            ///< A scan whose floats are stored in 16 bits.
  widen,           ///< A scan of `uint8` into `uint32`.
  float3,          ///< A scan of Float3.
  float4,          ///< A scan of Float4.
  float8,          ///< A scan of Float8.
};

/// What is timed: the work on the device, or only the host's part in queueing it.
enum class Clock : std::uint8_t { device, host };

struct Task {
  AnyWork work;
  std::size_t count = 0;       ///< Items of input.
  std::size_t in_offset = 0;   ///< Items from the start of the input array.
  std::size_t out_offset = 0;  ///< Items from the start of the output array.
  Cut cut = Cut::none;
  std::size_t width = 0;  ///< The items in a row or a window, or between evenly spaced offsets.
  /// For any other cut by offsets or keys. The runner fills it in, and it lasts as long as the task's contenders.
  Ragged ragged = {};
  Algorithm algorithm = Algorithm::none;
  Ordering ordering = {};  ///< If it has a job, that takes the place of `work`.
  Grouping grouping = {};  ///< If it has groups, they take the place of a cut.
  std::size_t kept = 0;    ///< The count that a copy_if, an ordering or a group_by returns. The runner fills it in.
  Clock clock = Clock::device;

  [[nodiscard]] Primitive primitive() const {
    return std::visit([](auto kind) { return kind.kPrimitive; }, work);
  }

  [[nodiscard]] bool is_scan() const { return primitive() != Primitive::map && primitive() != Primitive::reduce; }
  [[nodiscard]] bool has_algorithm() const { return algorithm != Algorithm::none; }
  [[nodiscard]] bool is_polynomial() const {
    return algorithm == Algorithm::polynomial || algorithm == Algorithm::polynomial_fma;
  }
  [[nodiscard]] bool is_ordering() const { return ordering.job != Job::none; }
  [[nodiscard]] bool is_grouping() const { return grouping.groups != Groups::none; }
  [[nodiscard]] bool adds_into_bins() const {
    const bool is_sum = grouping.fold == Fold::plus || grouping.fold == Fold::exact_sum;
    return grouping.groups == Groups::indices && is_sum && !is_scan();
  }
  [[nodiscard]] bool is_ragged() const { return cut != Cut::none && width == 0; }
  [[nodiscard]] bool writes_keys() const { return cut == Cut::keys && primitive() == Primitive::reduce; }

  [[nodiscard]] std::size_t segments() const {
    if (is_ragged()) return ragged.offsets.size() - 1;
    if (cut == Cut::none) return 1;
    return cut == Cut::columns ? width : count / width;
  }

  /// Where a segment starts, for any cut but into columns.
  [[nodiscard]] std::size_t start_of(std::size_t segment) const {
    if (is_ragged()) return ragged.offsets[segment];
    return segment * (cut == Cut::none ? count : width);
  }

  /// Where each starts, and the last ends.
  template <class Offset>
  [[nodiscard]] std::vector<Offset> offsets() const {
    std::vector<Offset> starts(segments() + 1);
    for (std::size_t s = 0; s < starts.size(); ++s) starts[s] = static_cast<Offset>(start_of(s));
    return starts;
  }

  [[nodiscard]] std::size_t items_per_index() const { return std::max<std::size_t>(width, 1); }
  [[nodiscard]] std::size_t index_count() const { return grouping.bins == 0 ? 0 : count / items_per_index(); }

  /// For a grouping with no bins: the items in a group, and from its start to the next one's.
  [[nodiscard]] std::size_t range_length() const { return grouping.groups == Groups::whole ? count : width; }
  [[nodiscard]] std::size_t range_step() const {
    return range_length() / (grouping.groups == Groups::windows ? kWindowOverlap : 1);
  }

  /// Calls `f` with an item of a grouping's type.
  template <class F>
  auto visit_grouped_item(const F& f) const {
    if (needs_double()) return f(double{});
    return std::holds_alternative<Reduce<std::int32_t>>(work) ? f(std::int32_t{}) : f(float{});
  }

  [[nodiscard]] std::size_t item_bytes() const {
    if (is_ordering()) return ordering.key_bytes();
    if (algorithm == Algorithm::half) return sizeof(std::uint16_t);
    if (algorithm == Algorithm::float3) return sizeof(Float3);
    if (algorithm == Algorithm::float4) return sizeof(Float4);
    if (algorithm == Algorithm::float8) return sizeof(Float8);
    return std::visit([]<class W>(W) { return sizeof(typename W::Item); }, work);
  }

  /// It is never less than `item_bytes()`.
  [[nodiscard]] std::size_t output_item_bytes() const {
    const bool has_both = is_ordering() && ordering.writes_keys() && ordering.writes_positions();
    return field_bytes() + (has_both ? sizeof(std::uint32_t) : 0);
  }

  /// The size of an item in the widest array, where keys and positions are an array each.
  [[nodiscard]] std::size_t field_bytes() const {
    return algorithm == Algorithm::widen ? sizeof(std::uint32_t) : item_bytes();
  }

  /// The items that the input and output arrays must hold.
  [[nodiscard]] std::size_t extent() const { return count + std::max(in_offset, out_offset); }

  [[nodiscard]] std::size_t output_count() const {
    const Job job = ordering.job;
    if (algorithm == Algorithm::copy_if || job == Job::unique || job == Job::set_intersection) return kept;
    if (job == Job::top_k) return kTopKeys;
    if (job == Job::top_k_of_rows) return segments() * kTopLogits;
    if (job == Job::nth_element) return 1;
    if (job == Job::lower_bound) return count / 2;
    if (primitive() != Primitive::reduce) return count;
    if (!is_grouping()) return segments();
    if (grouping.groups == Groups::keys) return kept;
    return grouping.bins != 0 ? grouping.bins * items_per_index() : (count - range_length()) / range_step() + 1;
  }

  [[nodiscard]] std::size_t input_bytes() const { return count * item_bytes(); }
  [[nodiscard]] std::size_t output_bytes() const { return output_count() * output_item_bytes(); }

  /// The least that any implementation must read and write.
  [[nodiscard]] std::size_t bytes_moved() const {
    std::size_t bytes = input_bytes() + output_bytes();
    if (cut == Cut::offsets) bytes += (segments() + 1) * sizeof(std::uint32_t);
    if (cut == Cut::keys) bytes += ragged.keys.size_bytes();
    if (writes_keys()) bytes += segments() * sizeof(std::int32_t);
    if (ordering.job == Job::pairs) bytes += count * sizeof(std::uint32_t);
    if (cut != Cut::none && primitive() == Primitive::map && !is_ordering()) bytes += segments() * item_bytes();
    // A histogram's indices take the place of its input.
    if (grouping.fold != Fold::count) bytes += index_count() * sizeof(std::int32_t);
    if (grouping.groups == Groups::keys) bytes += kept * sizeof(std::uint32_t);
    if (grouping.groups == Groups::windows) bytes += 2 * output_count() * sizeof(std::uint32_t);
    return bytes;
  }

  [[nodiscard]] bool needs_double() const {
    return std::visit([]<class W>(W) { return std::is_same_v<typename W::Item, double>; }, work);
  }
};

}  // namespace bench
