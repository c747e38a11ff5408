// The user's order, as the kernels take it.
#pragma once

#include <cstddef>
#include <span>
#include <upsweep/order.hpp>

#include "compose/results.hpp"

namespace upsweep::detail {

/// Whether one key is below another. A key is unsigned words, the most significant first.
Value<bool> is_below(Trace& trace, std::span<const Ref> a, std::span<const Ref> b);
Value<bool> is_same_key(Trace& trace, std::span<const Ref> a, std::span<const Ref> b);

/// Its functions take whole items, of which the order may look at only the first fields.
class Ordering {
 public:
  explicit Ordering(const Order& order, bool is_reversed = false) : order_(order), is_reversed_(is_reversed) {}

  [[nodiscard]] bool has_key() const { return order_.form != Order::Form::comparison; }

  /// Packed into as few words as hold it. All but the first are u64.
  Refs key(Trace& trace, std::span<const Ref> item) const;
  Value<bool> precedes(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) const;
  /// Whether neither precedes the other.
  Value<bool> ties(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) const;

  /// Of a kernel whose `order` is `key`, for items with this many fields.
  [[nodiscard]] ir::Order form_for(std::size_t fields) const {
    return order_.form == Order::Form::whole_key && order_.fields == fields ? ir::Order::whole_key : ir::Order::key;
  }

 private:
  const Order& order_;
  bool is_reversed_;
};

}  // namespace upsweep::detail
