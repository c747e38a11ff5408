// What a kernel that orders items moves. Narrow items move whole. A wide one stays where it is while its key and
// position move, and is read again at the end.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "compose/ordering.hpp"

namespace upsweep::detail {

/// Records the fields of the item at hand.
using Loader = InlineFunction<Refs(Trace&)>;

/// The types of those fields, in an input of `count` items.
std::vector<Type> types_given(const Steps& steps, std::size_t count, const Loader& load);

/// An input of a composed call.
struct Items {
  std::size_t count;
  std::size_t bytes;  ///< Of an item's fields, where it is to be moved.
  Loader load;

  static Items of(const Call& call, std::size_t bytes = 0) {
    return {call.inputs, bytes, [&call](Trace& trace) { return trace.invoke(call, Stage::load); }};
  }

  /// One out of range is zeros, and no fault.
  Refs at(Trace& trace, Index position) const;
  /// The item before (-1) or after (1) the one at hand, or that one itself at an end.
  Refs neighbour(Trace& trace, std::int8_t side) const;
};

/// Records the store of an item's fields.
using Storer = InlineFunction<void(Trace&, std::span<const Ref>)>;

inline Storer storer_of(const Call& call) {
  return [&call](Trace& trace, std::span<const Ref> item) { trace.invoke(call, Stage::store, item); };
}

/// The narrowest type of a kernel's that holds a position among this many.
inline Type position_type(std::size_t count) { return count <= std::size_t{1} << 32 ? Type::u32 : Type::u64; }

/// Records a kernel's functions, in the order in which they are declared here. What it is given must outlive it.
class Cargo {
 public:
  enum class Form : std::uint8_t {
    items,      ///< They must be at most ir::kMostMovedBytes wide.
    positions,  ///< With as much as the order needs.
  };

  /// A merge has `second` items too, whose positions follow those of the first.
  Cargo(const Items& items, const Ordering& ordering, Form form, const Items* second = nullptr)
      : items_(items), second_(second), ordering_(ordering), form_(form) {}

  /// The form for a kernel that moves each item only once or twice.
  static Form whole_if_possible(const Items& items) {
    return items.bytes <= ir::kMostMovedBytes ? Form::items : Form::positions;
  }

  /// Records all the functions, with a `store` that takes whole items.
  void record(Trace& trace, const Storer& store);

  /// Records `load`, but for the position, which the caller then adds.
  void begin_load(Trace& trace) {
    trace.begin(Stage::load);
    trace.end_with(handle(trace, items_, 0));
  }
  /// Records `load`, and any `load_second`. A position is the item's index.
  void record_loads(Trace& trace);
  void record_order(Trace& trace) const;
  /// Begins `store`.
  static Index stored_position(Trace& trace);

 private:
  /// What the order is worked out from.
  enum class Handle : std::uint8_t { item, key, position };

  Refs handle(Trace& trace, const Items& items, std::size_t first);
  Ref position(Trace& trace, const Items& items, std::size_t first) const;
  Refs stored_item(Trace& trace) const;
  Refs item_at(Trace& trace, Ref position) const;

  const Items& items_;
  const Items* second_;
  const Ordering& ordering_;
  Form form_;
  Handle handle_ = Handle::item;
};

}  // namespace upsweep::detail
