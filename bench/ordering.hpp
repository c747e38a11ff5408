// The tasks that sort, select or search. The peers' compilers read this too, so it includes nothing of Upsweep's.
#pragma once

#include <cstddef>
#include <cstdint>

#include "items.hpp"

namespace bench {

/// None changes its input. A position is a `uint32`. Where a job writes both, the keys precede the positions.
enum class Job : std::uint8_t {
  none,
  sort,
  compare,           ///< A sort that is given only a comparison.
  pairs,             ///< A sort of keys with values. The values are an array of the positions, which shows up any tie.
  argsort,           ///< It writes only positions.
  merge,             ///< Of the input's halves.
  partition,         ///< By IsOdd. It returns how many are.
  top_k,             ///< The greatest keys, in descending order.
  top_k_of_rows,     ///< The same for each row, with their columns.
  nth_element,       ///< The median.
  unique,            ///< It returns how many it keeps.
  lower_bound,       ///< The position in the input's first half of each key of its second.
  set_intersection,  ///< Of the input's halves. It returns how many it keeps.
};

/// The input of a job. Keys are `uint32`, unless this says otherwise.
enum class Keys : std::uint8_t {
  random,
  skewed,  ///< Each bit is set one time in 16.
  equal,
  floats,      ///< From -1 to 1.
  wide,        ///< Random `uint64`.
  wide_small,  ///< Random `uint64` below a million.

  // These are random and then sorted, so they depend on the count.
  sorted,
  sorted_halves,
  sorted_first_half,
  dense,         ///< There are only as many values to draw from as there are keys, so many repeat.
  dense_halves,  ///< Each half is like that.
};

/// How a peer's result may differ from Upsweep's.
enum class Leeway : std::uint8_t {
  none,
  reversed_rest,  ///< A partition writes the keys that fail from the end backwards.
  any_ties,       ///< A top-k may take equal keys from any columns.
  any_order,      ///< A top-k may also be in any order.
};

struct IsOdd {
  template <class T>
  BENCH_HOST_DEVICE auto operator()(const T& key) const {
    return (key & 1U) != 0U;
  }
};

/// A language model's batch, vocabulary and shortlist. CUB is quickest with bounds that it knows at compile time.
inline constexpr std::size_t kLogitRows = 4096;
inline constexpr std::size_t kLogitColumns = 50'257;
inline constexpr std::size_t kTopLogits = 50;

inline constexpr std::size_t kTopKeys = 1000;

struct Ordering {
  Job job = Job::none;
  Keys keys = Keys::random;

  [[nodiscard]] std::size_t key_bytes() const { return keys == Keys::wide || keys == Keys::wide_small ? 8 : 4; }
  [[nodiscard]] bool writes_keys() const { return job != Job::argsort && job != Job::lower_bound; }
  [[nodiscard]] bool writes_positions() const {
    return !writes_keys() || job == Job::pairs || job == Job::top_k_of_rows;
  }
  [[nodiscard]] bool returns_count() const {
    return job == Job::partition || job == Job::unique || job == Job::set_intersection;
  }

  /// Calls `f` with a key of the input's type.
  template <class F>
  auto visit_key(const F& f) const {
    if (keys == Keys::floats) return f(float{});
    return key_bytes() == 8 ? f(std::uint64_t{}) : f(std::uint32_t{});
  }
};

}  // namespace bench
