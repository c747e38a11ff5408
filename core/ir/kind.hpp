// The kinds of kernel. Two kinds cannot be compared: code asks the table below, or has a `switch` with no default. So
// the compiler lists every place that a new kind must reach.
#pragma once

#include <cstdint>

namespace upsweep::ir {

/// Beside map, reduce and scan there are:
///
///   sort       stores each line's items in stable order
///   top_k      the same for only the first few of each line
///   merge      stores the items of `load` and `load_second`, each of which are in order, as one; of equals, `load`'s
///              come first
///   partition  stores the items whose key, a u8, is 0, and then the rest, each in order. It runs `tally`.
///   histogram  combines integers into a table, in any order. `load` gives a bin, as a u32 or u64, and then terms:
///              pairs of a u32 plane and a value. The value goes to the cell `plane * bins + bin`, unless the bin is
///              past the last. Cells start as 0, and are fewer than 2^32 - 1. They and the values are all u32 or all
///              u64. The operator is `add`, or for u32 also `max`, `bit_or` or `bit_xor`. `store` only names the table,
///              as the one stream that it writes, and need not run. If the device `sums_by_trees`, cells and values may
///              also be all f32 or all f64, with a plane to each term. A cell then gets its values' sum by their tree.
///
/// Whatever an order says, and whether or not a merge's items are in it, each item is stored at most once, and each
/// position exactly once.
enum class Kind : std::uint8_t {
  map,
  reduce,
  inclusive_scan,
  exclusive_scan,
  sort,
  top_k,
  merge,
  partition,
  histogram
};

bool operator==(Kind, Kind) = delete;
bool operator!=(Kind, Kind) = delete;

struct KindTraits {
  bool loads = true;              ///< It has `load`, which gives fields. Otherwise `store` is all.
  bool combines = false;          ///< The fields are an accumulator, so it has `init` and `combine`.
  bool orders = false;            ///< The fields are an item that it moves, so it has `order`.
  bool stores_each_item = false;  ///< A line has a result for each item, and they may take the items' own memory.
  bool is_inclusive = false;      ///< A result is the prefix that ends with its item.
  bool is_exclusive = false;      ///< A result is the prefix before its item, so the first is that of no items.
  bool is_histogram = false;
};

constexpr KindTraits traits_of(Kind kind) {
  switch (kind) {
    case Kind::map:
      return {.loads = false, .stores_each_item = true};
    case Kind::reduce:
      return {.combines = true};
    case Kind::inclusive_scan:
      return {.combines = true, .stores_each_item = true, .is_inclusive = true};
    case Kind::exclusive_scan:
      return {.combines = true, .stores_each_item = true, .is_exclusive = true};
    case Kind::sort:
      return {.orders = true, .stores_each_item = true};
    case Kind::top_k:
    case Kind::merge:
    case Kind::partition:
      return {.orders = true};
    case Kind::histogram:
      return {.is_histogram = true};
  }
  __builtin_unreachable();
}

constexpr bool loads(Kind kind) { return traits_of(kind).loads; }
constexpr bool combines(Kind kind) { return traits_of(kind).combines; }
constexpr bool orders(Kind kind) { return traits_of(kind).orders; }
constexpr bool stores_each_item(Kind kind) { return traits_of(kind).stores_each_item; }
constexpr bool is_inclusive(Kind kind) { return traits_of(kind).is_inclusive; }
constexpr bool is_exclusive(Kind kind) { return traits_of(kind).is_exclusive; }
constexpr bool is_histogram(Kind kind) { return traits_of(kind).is_histogram; }

}  // namespace upsweep::ir
