// How a built-in operator's operands become unsigned integers that a few operations combine in any order: by atomics in
// a table, or among ranks.
#pragma once

#include "trace/trace.hpp"

namespace upsweep::detail {

/// A cell holds a field's bits with those of the identity flipped, so that it starts as 0. That also makes each `min`
/// or `max` an unsigned `max`, and `bit_and` a `bit_or`. Sums and products, of integers only, are as they are.
class CellCode {
 public:
  explicit CellCode(Op op) : op_(op) {}

  /// Whether the operator gives the same bits in any order, and so has a code.
  [[nodiscard]] bool serves(Type field) const;
  /// On cells: `add`, `multiply`, `max`, `bit_or` or `bit_xor`.
  [[nodiscard]] Op op() const;

  Ref encoded(Trace& trace, Ref field, Type cell) const;
  Ref decoded(Trace& trace, Ref cell, Type field) const;

 private:
  [[nodiscard]] CellCode on_integers() const;
  Ref identity(Trace& trace, Type type) const;

  Op op_;
};

}  // namespace upsweep::detail
