// The types that a buffer's items can have, chosen as the program runs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <upsweep/detail/recorder.hpp>

#include "ir/types.hpp"

namespace upsweep::dynamic {

using detail::Number;
using detail::Op;
using detail::Ref;
using detail::Type;

enum class Packing : std::uint8_t { none, half, bfloat16 };

struct ItemType {
  std::string_view name;
  detail::Member stored;
  Packing packing = Packing::none;

  [[nodiscard]] std::size_t bytes() const { return ir::size_of(stored.type); }
  [[nodiscard]] detail::Format format() const { return {&stored, 1, static_cast<std::uint16_t>(bytes())}; }
  /// The type in which arithmetic on an item starts.
  [[nodiscard]] Type value_type() const { return packing == Packing::none ? stored.type : Type::f32; }
  [[nodiscard]] bool is_integer() const { return stored.type != Type::boolean && !ir::is_float(value_type()); }
  /// It holds for positions too. A float takes any, and rounds it.
  [[nodiscard]] std::uint64_t greatest_count() const {
    return ir::is_float(value_type()) ? UINT64_MAX : ir::highest(stored.type);
  }

  /// From what memory holds to a `value_type`.
  [[nodiscard]] Ref unpack(Ref item) const;
  [[nodiscard]] Number unpack(std::uint64_t item) const;
  /// From a value of any type to what memory holds.
  [[nodiscard]] Ref pack(Ref value) const;
  [[nodiscard]] std::uint64_t pack(Number value) const;
};

/// In the order of `upsweep_type`, which starts with that of `Type`.
inline constexpr std::array<ItemType, 13> kItemTypes{{
    {"bool", {Type::boolean, 0}},
    {"int8", {Type::i8, 0}},
    {"uint8", {Type::u8, 0}},
    {"int16", {Type::i16, 0}},
    {"uint16", {Type::u16, 0}},
    {"int32", {Type::i32, 0}},
    {"uint32", {Type::u32, 0}},
    {"int64", {Type::i64, 0}},
    {"uint64", {Type::u64, 0}},
    {"float", {Type::f32, 0}},
    {"double", {Type::f64, 0}},
    {"half", {Type::u16, 0}, Packing::half},
    {"bfloat16", {Type::u16, 0}, Packing::bfloat16},
}};

inline const ItemType& item_type_of(Type type) { return kItemTypes[static_cast<std::size_t>(type)]; }

/// The type that a word in lower case names, or null.
const ItemType* find_item_type(std::string_view word);

}  // namespace upsweep::dynamic
