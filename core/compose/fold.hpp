// A reduce or scan as functions that record, so that a composed call can put others in their place.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compose/cargo.hpp"
#include "ir/operator.hpp"

namespace upsweep::detail {

class Partials;

struct Fold {
  /// The call must outlive it.
  static Fold of(const Call& call);

  /// Records a kernel's functions.
  void record(Trace& trace) const;

  Loader init;  ///< Empty if there is none.
  Loader load;
  InlineFunction<Refs(Trace&, std::span<const Ref>, std::span<const Ref>)> combine;
  Storer store;
  bool is_exact = false;               ///< As in Call.
  const Partials* partials = nullptr;  ///< If set, they keep each floating sum, which is not rounded.
};

/// The `combine` of a plain sum of one field.
inline Refs add_numbers(Trace& trace, std::span<const Ref> a, std::span<const Ref> b) {
  return {{trace.like_first(Op::add, {a[0], b[0]})}, trace.memory()};
}

bool is_scan(Primitive primitive);

/// What a trial recording shows of a call whose steps do not all see its inputs and outputs together.
class Survey {
 public:
  /// The call may have `keys`, or indices, for its items or its rows, and store those too. Throws for an overlap that
  /// one kernel would not allow.
  Survey(const Steps& steps, const Fold& fold, std::size_t inputs, std::size_t outputs, const Call* keys,
         bool looks_at_operator);
  Survey(const Steps& steps, const Call& call, const Call* keys, bool looks_at_operator)
      : Survey(steps, Fold::of(call), call.inputs, call.outputs, keys, looks_at_operator) {}

  /// What no items give: the fold's init, or else its operator's identity.
  Refs record_empty(Trace& trace, const Fold& fold) const;
  /// Throws if there is no such thing.
  void require_empty(const Steps& steps, const Fold& fold) const;
  /// Whether the operator is built in, and gives the same bits in any order.
  [[nodiscard]] bool ignores_order() const;

  std::vector<Type> fields;
  std::vector<Type> key_fields;
  std::vector<Count> counts;  ///< Of `first`, in the items or the keys.
  ir::Builtin builtin;
  bool writes_over_keys = false;  ///< Known only for a scan whose operator is looked at.
};

}  // namespace upsweep::detail
