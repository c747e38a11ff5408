// What a byte-order mark says of a text.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace demo {

struct Encoding {
  std::string_view name = "bytes";
  std::string_view mark;
  std::size_t width = 1;     ///< The bytes in a code unit.
  std::size_t low_byte = 0;  ///< Which of them holds an ASCII character.
};

inline Encoding encoding_of(std::span<const std::uint8_t> start) {
  using namespace std::string_view_literals;
  // UTF-32 comes first, as one of its marks starts with one of UTF-16's.
  constexpr std::array<Encoding, 5> kMarked = {{{"UTF-32", "\xFF\xFE\0\0"sv, 4, 0},
                                                {"UTF-32", "\0\0\xFE\xFF"sv, 4, 3},
                                                {"UTF-16", "\xFF\xFE", 2, 0},
                                                {"UTF-16", "\xFE\xFF", 2, 1},
                                                {"UTF-8", "\xEF\xBB\xBF", 1, 0}}};
  const std::string_view bytes(reinterpret_cast<const char*>(start.data()), start.size());
  const auto* const found = std::ranges::find_if(kMarked, [&](auto& known) { return bytes.starts_with(known.mark); });
  return found == kMarked.end() ? Encoding() : *found;
}

}  // namespace demo
