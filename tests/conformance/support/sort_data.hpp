// Sizes and keys for the calls that order items.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <type_traits>
#include <vector>

#include "segments.hpp"

namespace conformance {

using Bytes = std::vector<U8>;

/// How the bits of keys are spread.
enum class Spread : std::uint8_t {
  noise,
  edges,        ///< Each type's ends and their neighbours; zeros, subnormals, infinities and NaNs of both signs.
  skewed,       ///< Each bit is set one time in 16.
  few,          ///< Seven values.
  near_copies,  ///< One value with up to two bytes changed, so that each byte of a wide key decides some pairs.
  equal,
  all_but_one,  ///< Equal, but for the item in the middle.
  ones,         ///< Every bit is set, as in what a tile might be padded with.
  zeros,
  rising,  ///< As unsigned integers.
  falling,
};

using Spreads = std::vector<Spread>;

Spreads all_spreads();

/// The same on every machine. The seed is added to the count.
Bytes key_bytes(std::size_t count, std::size_t item_bytes, Spread spread, U64 seed);

/// T has no padding.
template <class T>
std::vector<T> keys(std::size_t count, Spread spread, U64 seed = 0) {
  const Bytes bytes = key_bytes(count, sizeof(T), spread, seed);
  if constexpr (std::is_same_v<T, bool>) {
    return tabulate(count, [&](std::size_t i) { return bytes[i] % 2 == 1; });
  } else {
    std::vector<T> items(count);
    if (count != 0) std::memcpy(static_cast<void*>(items.data()), bytes.data(), bytes.size());
    return items;
  }
}

/// Each size at which a GPU's tile or a power of two is just full, with its neighbours, up to 2^17.
Sizes tile_edges();

/// A few of those, which differ with the seed, and 0, 1, 2 and one that is long enough for a radix sort.
Sizes some_tile_edges(U64 seed);

/// A size at which a GPU takes a radix sort, for keys of up to 16 bytes.
std::size_t radix_size(std::size_t key_bytes = 4);

/// That, and where `tries_everything`, a size for a block's sort and one for merge passes. On a GPU each is a kernel.
Sizes class_sizes(const up::Queue& q, std::size_t key_bytes = 4);

/// Runs the check for each size with each spread. It stops at the first failure.
testing::AssertionResult for_all(const Sizes& sizes, const Spreads& spreads,
                                 const std::function<testing::AssertionResult(std::size_t, Spread)>& check);

/// The same for shapes, which take the spreads in turn.
testing::AssertionResult for_all(const std::vector<Segments>& shapes, const Spreads& spreads,
                                 const std::function<testing::AssertionResult(const Segments&, Spread)>& check);

}  // namespace conformance
