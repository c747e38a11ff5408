// The table job, and how plain C++ does it:
//
//   SELECT city, SUM(amount) FROM sales JOIN customers ON buyer = key
//   WHERE day < :days GROUP BY city ORDER BY 2 DESC, city LIMIT 10
#pragma once

#include <bit>
#include <cstddef>
#include <numeric>

#include "arrays.hpp"

namespace job::table {

inline constexpr std::size_t kBest = 10;
inline constexpr U32 kHashFactor = 0x9E3779B1;
/// Amounts run from 1/2 to 1024, so each is a whole number of this unit, and 2^29 of them add up in 64 bits.
inline constexpr float kUnit = 0x1p-24F;

struct Shape {
  U32 sales = 200'000;
  U32 customers = 5000;
  U32 cities = 300;
  U32 days = 91;  ///< Of the year's 365, that the filter keeps.

  /// Of a hash table of the customers, which is at most half full.
  [[nodiscard]] U32 slots() const { return std::bit_ceil(2 * customers); }
  [[nodiscard]] int hash_shift() const { return 32 - std::countr_zero(slots()); }
};

template <template <class...> class Array>
struct Tables {
  Array<U32> keys;  ///< Of the customers. None is 0.
  Array<U32> cities;
  Array<std::uint16_t> days;  ///< Of the sales.
  Array<U32> buyers;          ///< Some are no customer's key.
  Array<float> amounts;

  [[nodiscard]] auto arrays() const { return std::tie(keys, cities, days, buyers, amounts); }
};

template <template <class...> class Array>
struct Best {
  Array<float> totals;
  Array<U32> cities;

  [[nodiscard]] auto arrays() const { return std::tie(totals, cities); }
};

inline bool agree(const Best<std::vector>& a, const Best<std::vector>& b) { return a.arrays() == b.arrays(); }

inline Best<std::vector> run_serially(const Shape& shape, const Tables<std::vector>& in) {
  struct Slot {
    U32 key;
    U32 city;
  };
  std::vector<Slot> slots(shape.slots());
  const auto slot_of = [&, shift = shape.hash_shift(), mask = shape.slots() - 1](U32 key) -> Slot& {
    U32 at = key * kHashFactor >> shift;
    while (slots[at].key != key && slots[at].key != 0) at = (at + 1) & mask;
    return slots[at];
  };
  for (std::size_t i = 0; i < in.keys.size(); ++i) slot_of(in.keys[i]) = {in.keys[i], in.cities[i]};

  std::vector<std::int64_t> units(shape.cities);
  for (std::size_t i = 0; i < in.days.size(); ++i) {
    if (in.days[i] >= shape.days) continue;
    const Slot slot = slot_of(in.buyers[i]);
    if (slot.key != 0) units[slot.city] += static_cast<std::int64_t>(in.amounts[i] / kUnit);
  }

  const auto total_of = [&](U32 city) { return static_cast<float>(units[city]) * kUnit; };
  Best<std::vector> best{{}, std::vector<U32>(shape.cities)};
  std::iota(best.cities.begin(), best.cities.end(), 0U);
  std::ranges::partial_sort(best.cities, best.cities.begin() + kBest, {},
                            [&](U32 city) { return std::pair(-total_of(city), city); });
  best.cities.resize(kBest);
  for (const U32 city : best.cities) best.totals.push_back(total_of(city));
  return best;
}

}  // namespace job::table
