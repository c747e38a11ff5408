// The text that moves numbers to and from the words of kernels/words.h.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>

#include "ir/program.hpp"

namespace upsweep::gpu {

/// How many bytes of a lone struct one access can move, or 0 if each member must go alone.
inline std::size_t piece_bytes(const ir::Slot& slot) {
  const bool has_pieces = slot.has_members && slot.aligned != ir::Alignment::nothing && slot.item_bytes % 4 == 0;
  return has_pieces ? std::gcd(slot.item_bytes, 16U) : 0;
}

/// An expression for the number at byte `at`.
std::string get_number(std::string_view words, const auto& at, ir::Type type) {
  return fmt::format("from_bits_{}(get_bits({}, {}, {}))", ir::name_of(type), words, at, ir::size_of(type));
}

/// A statement that puts one there.
std::string put_number(std::string_view words, const auto& at, ir::Type type, std::string_view value) {
  return fmt::format("put_bits({}, {}, {}, to_bits_{}({}));", words, at, ir::size_of(type), ir::name_of(type), value);
}

}  // namespace upsweep::gpu
