// Sorts, searches and selections of Lambdas into Arrays. They go on through calls.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <upsweep/queue.hpp>

#include "dynamic/lambda.hpp"

namespace upsweep::dynamic {

/// Items, and the order that they are in or are to be put in.
struct Sequence {
  const Lambda& items;
  bool is_descending = false;
  std::optional<std::size_t> row_length = {};
};

/// An output of positions.
struct Positions {
  const Array* array;
  std::uint32_t first = 0;  ///< The number of the first item.
};

// Of two outputs, one may be null.

void sort(const Queue& queue, const Sequence& in, const Array& out);
void sort_by_key(const Queue& queue, const Sequence& keys, const Lambda& values, const Array* keys_out,
                 const Array* values_out);
void argsort(const Queue& queue, const Sequence& in, const Positions& positions);
/// The start of the order, so the greatest items if that descends.
void top_k(const Queue& queue, const Sequence& in, const Array* values, const Positions& positions);
/// `argmin` or `argmax`.
void find_extreme(const Queue& queue, detail::Primitive primitive, const Sequence& in, const Array* values,
                  const Positions& positions);
/// `upper_bound` or `lower_bound`. It takes no `row_length`.
void search(const Queue& queue, bool is_upper, const Sequence& sorted, const Lambda& sought,
            const Positions& positions);

// `count` is a u64, which gets the number of results.
void copy_if(const Queue& queue, const Lambda& items, const Lambda& condition, const Array& out,
             const detail::View& count);
void unique(const Queue& queue, const Lambda& items, const Array& out, const detail::View& count);

}  // namespace upsweep::dynamic
