// Lists of floats whose sums are hard to get exactly right. T is `float` or `double`.
#pragma once

#include <cstddef>
#include <vector>

namespace conformance {

template <class T>
using Lists = std::vector<std::vector<T>>;

/// The most items that a list of the next two has.
inline constexpr std::size_t kShortSum = 8;

/// Cancellation, subnormals, ties, overflow, NaNs, infinities and zeros, each with both signs.
template <class T>
Lists<T> edge_sums();

/// Ties and near ties at every exponent, and random items that nearly cancel. No list is empty.
template <class T>
Lists<T> sums_at_every_exponent();

/// Up to 5000 items each: of every magnitude, of which all but a few cancel; and of a few magnitudes.
template <class T>
Lists<T> long_sums();

/// Lists of many copies of a number whose bits are all set, with 32 exponents in a row, and then the greatest.
template <class T>
Lists<T> carrying_sums(std::size_t copies);

}  // namespace conformance
