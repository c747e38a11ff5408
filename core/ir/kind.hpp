// The kinds of kernel. Two kinds cannot be compared: code asks the table below, or has a `switch` with no default. So
// the compiler lists every place that a new kind must reach.
#pragma once

#include <cstdint>

namespace upsweep::ir {

enum class Kind : std::uint8_t { map, reduce, inclusive_scan, exclusive_scan };

bool operator==(Kind, Kind) = delete;
bool operator!=(Kind, Kind) = delete;

struct KindTraits {
  bool combines;          ///< It has an accumulator, and so `init`, `load` and `combine`. Otherwise `store` is all.
  bool stores_each_item;  ///< Each result goes to its item's own position. Otherwise a line has one result.
  bool is_inclusive;      ///< A result is the prefix that ends with its item.
  bool is_exclusive;      ///< A result is the prefix before its item, so the first is that of no items.
};

constexpr KindTraits traits_of(Kind kind) {
  switch (kind) {
    case Kind::map:
      return {.combines = false, .stores_each_item = true, .is_inclusive = false, .is_exclusive = false};
    case Kind::reduce:
      return {.combines = true, .stores_each_item = false, .is_inclusive = false, .is_exclusive = false};
    case Kind::inclusive_scan:
      return {.combines = true, .stores_each_item = true, .is_inclusive = true, .is_exclusive = false};
    case Kind::exclusive_scan:
      return {.combines = true, .stores_each_item = true, .is_inclusive = false, .is_exclusive = true};
  }
  __builtin_unreachable();
}

constexpr bool combines(Kind kind) { return traits_of(kind).combines; }
constexpr bool stores_each_item(Kind kind) { return traits_of(kind).stores_each_item; }
constexpr bool is_inclusive(Kind kind) { return traits_of(kind).is_inclusive; }
constexpr bool is_exclusive(Kind kind) { return traits_of(kind).is_exclusive; }

}  // namespace upsweep::ir
