// The calls of the public headers, for items whose number and types of fields are chosen as the program runs. A binding
// settles those, and supplies the functions that record.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <upsweep/segments.hpp>

#include "dynamic/item_type.hpp"
#include "support/inline_function.hpp"

namespace upsweep::dynamic {

using detail::Cut;
using detail::Primitive;

using Recorder = detail::InlineFunction<void()>;

/// An input, which gives each field to `record_result`, or an output, which takes each from `record_parameter`.
struct Items {
  std::size_t size;
  Recorder record;
};

/// A reduce or scan. `op` takes the fields of its left operand, and then those of its right.
struct Folding {
  Primitive primitive;
  Items in;
  Recorder op;
  Recorder init;  ///< It may be empty.
  Items out;
  bool is_exact = false;  ///< The operator is `exact_sum`, and `op` adds.

  void operator()(detail::Stage stage) const;
  /// It points to this.
  [[nodiscard]] detail::Call call() const;
};

/// What items are put in order by: their first fields, the most significant first.
struct Order {
  std::span<const ItemType* const> fields;  ///< All of an item's, as memory holds them.
  std::size_t keys;
  bool is_descending = false;

  void operator()(detail::Stage stage) const;
};

// Wherever a Cut is null, the call takes the whole input.

/// `write` reads and writes one item.
void map(const Queue& queue, std::size_t inputs, const Items& write);

void fold(const Queue& queue, const Folding& folding, const Cut* cut);
/// The offsets are u64.
void fold_by_offsets(const Queue& queue, const Folding& folding, const Items& offsets);
void fold_by_index(const Queue& queue, const Folding& folding, const Items& indices, const Cut* rows);

/// `count`, here and below, is a u64 on the device. It gets the number of results.
void reduce_groups(const Queue& queue, const Folding& folding, const Items& keys, const Items& keys_out,
                   const Order& order, const detail::View& count);
/// These two wait, and return that number. The second takes runs of keys that compare equal.
std::size_t reduce_groups(const Queue& queue, const Folding& folding, const Items& keys, const Items& keys_out,
                          const Order& order);
std::size_t reduce_runs(const Queue& queue, const Folding& folding, const Items& keys, const Items& keys_out,
                        std::size_t key_fields);

/// An output that is handed a number, and its position as a u64.
struct Winners {
  std::size_t size;
  detail::InlineFunction<void(Ref number, Ref position)> record;
};

/// `argmin` or `argmax` of numbers of that type.
void find_extreme(const Queue& queue, Primitive primitive, const Items& in, Type type, const Winners& out,
                  const Cut* cut);

/// `sort`, `argsort` or `top_k`. The output of an `argsort` takes a u64, which may be at most `most`.
void sort(const Queue& queue, Primitive primitive, const Items& in, const Items& out, const Order& order,
          const Cut* cut, std::uint64_t most);

/// The output takes a u64, which may be at most `most`.
void histogram(const Queue& queue, const Items& indices, const Items& counts, std::uint64_t most);

/// After an item's fields, the input gives whether to keep it.
void copy_if(const Queue& queue, const Items& in, const Items& out, const detail::View& count);
Scalar<std::size_t> copy_if(const Queue& queue, const Items& in, const Items& out);

void unique(const Queue& queue, const Items& in, const Items& out, const Order& order, const detail::View& count);

/// Numbers to search. `read` gives the one at hand.
struct Sorted {
  std::size_t size;
  Type type;
  detail::InlineFunction<Ref()> read;
  bool is_descending = false;
};

/// Records `upper_bound` or `lower_bound` of a number of any type, as a u64.
Ref record_bound(bool is_upper, const Sorted& sorted, Ref sought, Type type);

}  // namespace upsweep::dynamic
