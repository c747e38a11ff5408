// The host types that have fields at fixed places in memory: registered structs, std::array, std::complex, and an
// `enum class`, whose one field is its integer.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <type_traits>
#include <upsweep/value.hpp>

/// Makes argument-dependent lookup search the global namespace too, for what UPSWEEP_STRUCT declares.
struct UpsweepLookup {};

namespace upsweep {

/// A struct that UPSWEEP_STRUCT has registered.
template <class T>
concept Struct = std::is_class_v<T> && requires { upsweep_struct(std::type_identity<T>{}, UpsweepLookup{}); };

}  // namespace upsweep

namespace upsweep::detail {

template <Struct T>
using Description = decltype(upsweep_struct(std::type_identity<T>{}, UpsweepLookup{}));

template <class T>
inline constexpr bool kIsArray = false;
template <class T, std::size_t N>
inline constexpr bool kIsArray<std::array<T, N>> = true;

template <class T>
concept StdArray = kIsArray<T>;

template <class T>
concept HostComplex = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <class T>
concept ScopedEnum = std::is_enum_v<T> && !Enumerator<T>;

template <class T>
concept Record = StdArray<T> || HostComplex<T> || ScopedEnum<T> || Struct<T>;

/// Whether a buffer can hold it.
template <class T>
inline constexpr bool kIsStorable = Element<T> || Record<T>;
template <class T, std::size_t N>
inline constexpr bool kIsStorable<std::array<T, N>> = N > 0 && kIsStorable<T>;

/// What a member of type M counts as, which has the same layout. A C array is a std::array, and a plain `enum` is an
/// integer of its size, with the sign that it has in C++'s arithmetic.
template <class M>
struct FieldFor {
  using Is = M;
};
template <class M>
using AsField = typename FieldFor<std::remove_cv_t<M>>::Is;
template <Enumerator M>
struct FieldFor<M> {
  using Is = std::conditional_t<sizeof(M) == sizeof(+M{}), decltype(+M{}), std::underlying_type_t<M>>;
};
template <class M, std::size_t N>
struct FieldFor<M[N]> {  // NOLINT(modernize-avoid-c-arrays)
  using Is = std::array<AsField<M>, N>;
};
template <class M, std::size_t N>
struct FieldFor<std::array<M, N>> {
  using Is = std::array<AsField<M>, N>;
};

/// Copies between a member and what it counts as, in either direction.
template <class To, class From>
constexpr void copy_field(To& to, const From& from) {
  if constexpr (std::is_same_v<To, From>) {
    to = from;
  } else if constexpr (std::is_array_v<To> || StdArray<To>) {
    std::size_t next = 0;
    for (auto& element : to) copy_field(element, from[next++]);
  } else {
    to = static_cast<To>(from);
  }
}

template <class M>
constexpr AsField<M> as_field(const M& member) {
  if constexpr (std::is_same_v<AsField<M>, M>) {
    return member;
  } else {
    AsField<M> field{};
    copy_field(field, member);
    return field;
  }
}

}  // namespace upsweep::detail
