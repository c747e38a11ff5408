#pragma once

#include <cstdint>

namespace bench {

/// The SplitMix64 generator, whose outputs can be computed in any order.
inline std::uint64_t random_bits(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// From -1 to 1.
inline double uniform(std::uint64_t index) { return static_cast<double>(random_bits(index) >> 11U) * 0x1p-52 - 1; }

}  // namespace bench
