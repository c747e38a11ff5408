#include "compose/cell_code.hpp"

#include <limits>
#include <type_traits>

#include "compose/accumulators.hpp"
#include "compose/results.hpp"
#include "ir/operator.hpp"

namespace upsweep::detail {
namespace {

template <class F>
using SignedBits = std::conditional_t<sizeof(F) == 4, std::int32_t, std::int64_t>;

/// Between a float's bits and the integer that has its order, with -0 below +0, either way.
template <class I>
Value<I> in_order(Value<I> bits) {
  return bits ^ (bits >> constant<std::numeric_limits<I>::digits> & constant<std::numeric_limits<I>::max()>);
}

}  // namespace

bool CellCode::serves(Type field) const { return !is_float(field) || op() == Op::max; }

Op CellCode::op() const {
  const Op op = on_integers().op_;
  if (op == Op::equal || op == Op::not_equal) return Op::bit_xor;
  if (op == Op::bit_and) return Op::bit_or;
  return op == Op::min ? Op::max : op;
}

CellCode CellCode::on_integers() const {
  if (op_ == Op::fmin) return CellCode(Op::min);
  return CellCode(op_ == Op::fmax ? Op::max : op_);
}

Ref CellCode::identity(Trace& trace, Type type) const {
  if (op_ == Op::equal) return trace.constant(type, 1);  // of truths, whatever their type
  return trace.constant(type, op_ == Op::multiply ? 0 : ir::identity_of(op_, type).value_or(0));
}

Ref CellCode::encoded(Trace& trace, Ref field, Type cell) const {  // NOLINT(misc-no-recursion): once, for a float
  if (op_ == Op::add) return trace.cast(field, cell);
  const Type type = trace.type_of(field);
  if (!is_float(type)) {
    const Ref flipped = trace.like_first(Op::bit_xor, {field, identity(trace, type)});
    return trace.cast(trace.cast(flipped, integer_type(size_of(type), false)), cell);
  }
  // A NaN wins a `min` or `max`, and loses an `fmin` or `fmax`.
  const CellCode nan_is_least(op_ == Op::min || op_ == Op::fmax ? Op::max : Op::min);
  const Ref ordered = with_float(type, [&]<class F>(F) {
    using I = SignedBits<F>;
    const Value<F> number(field);
    return select(isnan(number), Value<I>(nan_is_least.identity(trace, type_of<I>())), in_order(bit_cast<I>(number)))
        .ref();
  });
  return on_integers().encoded(trace, ordered, cell);
}

Ref CellCode::decoded(Trace& trace, Ref cell, Type field) const {  // NOLINT(misc-no-recursion): the same
  if (op_ == Op::add) return trace.cast(cell, field);
  if (!is_float(field)) return trace.like_first(Op::bit_xor, {trace.cast(cell, field), identity(trace, field)});
  const Ref ordered = on_integers().decoded(trace, cell, integer_type(size_of(field), true));
  return with_float(field, [&]<class F>(F) {
    const Value<F> number = bit_cast<F>(in_order(Value<SignedBits<F>>(ordered)));
    return select(Value<bool>(trace.cast(cell, Type::boolean)), number, Value<F>(identity(trace, field))).ref();
  });
}

}  // namespace upsweep::detail
