// Where the numbers of a buffer's item lie in memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <upsweep/detail/items.hpp>

namespace upsweep::detail {

inline constexpr std::size_t kMostItemBytes = 1024;

template <class T>
constexpr void list_members(Member*& next, std::size_t offset) {
  if constexpr (Struct<T>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      constexpr auto kOffsets = Description<T>::offsets();
      static_assert(
          ((kOffsets[I] % alignof(Field<I, FieldsOf<T>>) == 0 && alignof(T) >= alignof(Field<I, FieldsOf<T>>)) && ...),
          "a packed struct cannot be in a buffer: its fields must be aligned");
      (list_members<Field<I, FieldsOf<T>>>(next, offset + kOffsets[I]), ...);
    }(Indices<FieldsOf<T>>{});
  } else if constexpr (StdArray<T> || HostComplex<T>) {
    using Part = typename T::value_type;
    for (std::size_t at = 0; at < sizeof(T); at += sizeof(Part)) list_members<Part>(next, offset + at);
  } else if constexpr (ScopedEnum<T>) {
    list_members<std::underlying_type_t<T>>(next, offset);
  } else {
    *next++ = {type_of<T>(), static_cast<std::uint16_t>(offset)};
  }
}

template <class T>
inline constexpr auto kMembers = [] {
  static_assert(sizeof(T) <= kMostItemBytes, "a struct or array in a buffer may have at most 1024 bytes");
  std::array<Member, kFieldCount<T>> members{};
  Member* next = members.data();
  list_members<T>(next, 0);
  return members;
}();

template <class T>
inline constexpr Format kFormat = {kMembers<T>.data(), kFieldCount<T>, sizeof(T)};

}  // namespace upsweep::detail
