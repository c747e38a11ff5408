// The user's own structs and enums as items.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <upsweep/detail/expression.hpp>
#include <upsweep/detail/items.hpp>

/// Registers a plain struct, so that buffers can hold it and lambdas can read `item.field`. Write it after the struct,
/// in the struct's namespace or the global one, and name every field: at most 64, each a number, a std::complex, an
/// enum, a registered struct, or an array of those. For a template, put `template <class T>` before it.
#define UPSWEEP_STRUCT(Name, ...)                                                                                  \
  [[maybe_unused]] inline auto upsweep_struct(::std::type_identity<Name> /*which*/, ::UpsweepLookup /*scope*/) {   \
    using UpsweepHost = Name;                                                                                      \
    static_assert(::std::is_trivially_copyable_v<UpsweepHost> && ::std::is_standard_layout_v<UpsweepHost>,         \
                  "UPSWEEP_STRUCT takes a plain struct");                                                          \
    struct UpsweepDescription {                                                                                    \
      struct Values {                                                                                              \
        using Item [[maybe_unused]] = UpsweepHost;                                                                 \
        UPSWEEP_DETAIL_EACH(UPSWEEP_DETAIL_DECLARE_VALUE, UPSWEEP_DETAIL_NOTHING, __VA_ARGS__)                     \
        void operator=(::upsweep::detail::AssignedToItem /*value*/) const&& {} /* NOLINT(misc-unconventional-*) */ \
        [[nodiscard]] constexpr auto upsweep_fields() const { return ::std::make_tuple(__VA_ARGS__); }             \
      };                                                                                                           \
      static constexpr auto members() {                                                                            \
        return ::std::make_tuple(UPSWEEP_DETAIL_EACH(UPSWEEP_DETAIL_POINT_TO, UPSWEEP_DETAIL_COMMA, __VA_ARGS__)); \
      }                                                                                                            \
      static constexpr auto offsets() {                                                                            \
        return ::std::array{UPSWEEP_DETAIL_EACH(UPSWEEP_DETAIL_OFFSET_OF, UPSWEEP_DETAIL_COMMA, __VA_ARGS__)};     \
      }                                                                                                            \
      static void name_every_field(const UpsweepHost& upsweep_item) {                                              \
        [[maybe_unused]] const auto& [__VA_ARGS__] = upsweep_item;                                                 \
      }                                                                                                            \
    };                                                                                                             \
    return UpsweepDescription{};                                                                                   \
  }                                                                                                                \
  static_assert(true, "a semicolon follows")

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define UPSWEEP_DETAIL_DECLARE_VALUE(field) ::upsweep::ValueOf<decltype(UpsweepHost::field)> field;
#define UPSWEEP_DETAIL_POINT_TO(field) &UpsweepHost::field
// NOLINTEND(bugprone-macro-parentheses)
#define UPSWEEP_DETAIL_OFFSET_OF(field) offsetof(UpsweepHost, field)
#define UPSWEEP_DETAIL_COMMA() ,
#define UPSWEEP_DETAIL_NOTHING()

// Applies a macro to each argument. Each time that the text is scanned again takes one more.
#define UPSWEEP_DETAIL_EACH(apply, between, ...) \
  UPSWEEP_DETAIL_SCAN_64(UPSWEEP_DETAIL_EACH_FROM(apply, between, __VA_ARGS__))
#define UPSWEEP_DETAIL_EACH_FROM(apply, between, first, ...) \
  apply(first) __VA_OPT__(between() UPSWEEP_DETAIL_EACH_AGAIN UPSWEEP_DETAIL_NOTHING()()(apply, between, __VA_ARGS__))
#define UPSWEEP_DETAIL_EACH_AGAIN() UPSWEEP_DETAIL_EACH_FROM
#define UPSWEEP_DETAIL_SCAN_64(...) \
  UPSWEEP_DETAIL_SCAN_16(UPSWEEP_DETAIL_SCAN_16(UPSWEEP_DETAIL_SCAN_16(UPSWEEP_DETAIL_SCAN_16(__VA_ARGS__))))
#define UPSWEEP_DETAIL_SCAN_16(...) \
  UPSWEEP_DETAIL_SCAN_4(UPSWEEP_DETAIL_SCAN_4(UPSWEEP_DETAIL_SCAN_4(UPSWEEP_DETAIL_SCAN_4(__VA_ARGS__))))
#define UPSWEEP_DETAIL_SCAN_4(...) \
  UPSWEEP_DETAIL_SCAN(UPSWEEP_DETAIL_SCAN(UPSWEEP_DETAIL_SCAN(UPSWEEP_DETAIL_SCAN(__VA_ARGS__))))
#define UPSWEEP_DETAIL_SCAN(...) __VA_ARGS__

namespace upsweep {

/// The struct with these fields, in the order that UPSWEEP_STRUCT names them. Each converts as `cast` does, and an
/// array takes an array or a tuple. T may also be a std::array or std::complex.
template <class T, class... Fields>
constexpr auto make(const Fields&... fields) {
  static_assert(detail::Record<T>, "register the struct with UPSWEEP_STRUCT(Name, fields...)");
  if constexpr (detail::Record<T>) {
    static_assert(sizeof...(Fields) == std::tuple_size_v<detail::FieldsOf<T>>, "make takes one value for each field");
    return detail::assemble<T>(std::make_tuple(detail::as_field(fields)...));
  }
}

/// Converts a number to an `enum class`, through its underlying type.
template <detail::ScopedEnum E, detail::Operand X>
constexpr auto cast(const X& x) {
  return detail::elementwise(detail::CastToEnum<E>{}, x);
}

}  // namespace upsweep
