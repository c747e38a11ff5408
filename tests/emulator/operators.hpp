// Associative operators that show swapped operands.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "emulator.hpp"

namespace upsweep::test {

/// The map x -> a * x + b, with fields of two widths.
using Affine = std::tuple<std::uint64_t, std::uint32_t>;

inline constexpr auto kCompose = [](auto first, auto second) {
  const auto [a, b] = first;
  const auto [c, d] = second;
  return std::tuple(a * c, b * c + d);
};

/// The factors are odd, so that no product comes to 0 and forgets what went before.
inline std::vector<Affine> random_maps(Emulator& gpu, std::size_t count) {
  std::vector<Affine> maps;
  for (const auto bits : gpu.random_items<std::uint64_t>(count)) maps.emplace_back(bits | 1, bits >> 32);
  return maps;
}

template <std::size_t Field, class Tuple>
auto column(const std::vector<Tuple>& rows) {
  std::vector<std::tuple_element_t<Field, Tuple>> fields;
  fields.reserve(rows.size());
  for (const Tuple& row : rows) fields.push_back(std::get<Field>(row));
  return fields;
}

/// The eight symmetries of a square, as two bits of turns and one of a flip. Item 8 * a + b is a followed by b.
inline std::vector<std::uint8_t> symmetry_table() {
  std::vector<std::uint8_t> table;
  for (int a = 0; a < 8; ++a) {
    for (int b = 0; b < 8; ++b)
      table.push_back(static_cast<std::uint8_t>(((a < 4 ? a + b : a - b) & 3) | ((a ^ b) & 4)));
  }
  return table;
}

inline std::vector<std::uint8_t> random_symmetries(Emulator& gpu, std::size_t count) {
  auto items = gpu.random_items<std::uint8_t>(count);
  for (auto& item : items) item %= 8;
  return items;
}

/// Gathers from a table, on the device or on the host. Given rubbish, it reads out of range.
template <class Table>
auto look_up_in(const Table& table) {
  return [&table](auto a, auto b) { return table[8U * a + b]; };
}

}  // namespace upsweep::test
