#pragma once

#include <cstddef>
#include <cstdint>

#include "compose/results.hpp"

namespace upsweep::detail {

/// Sums up the flags of a stretch of items, as ir::Marking describes.
class Mark {
 public:
  Mark(Trace& trace, Ref bits) : trace_(trace), bits_(bits) {}

  /// Of one item.
  static Mark of(Trace& trace, Value<bool> flag) {
    return {trace, trace.cast(flag.ref(), trace.inputs() <= INT32_MAX ? Type::u32 : Type::u64)};
  }

  [[nodiscard]] Ref ref() const { return bits_; }
  [[nodiscard]] Value<bool> last_flag() const { return is_nonzero(with(Op::bit_and, bits_, 1)); }
  [[nodiscard]] Value<bool> has_earlier_flags() const { return is_nonzero(with(Op::shift_right, bits_, 1)); }
  [[nodiscard]] Index earlier_flags() const { return Index(trace_.cast(with(Op::shift_right, bits_, 1), Type::u64)); }

  /// Adding an odd mark's lowest bit carries it into the count.
  [[nodiscard]] Mark then(const Mark& later) const {
    const Ref counted = trace_.like_first(Op::add, {bits_, with(Op::bit_and, bits_, 1)});
    return {trace_, trace_.like_first(Op::add, {counted, later.bits_})};
  }

 private:
  [[nodiscard]] Ref with(Op op, Ref value, std::uint64_t number) const {
    return trace_.like_first(op, {value, trace_.constant(trace_.type_of(value), number)});
  }
  [[nodiscard]] Value<bool> is_nonzero(Ref value) const { return Value<bool>(trace_.cast(value, Type::boolean)); }

  Trace& trace_;
  Ref bits_;
};

}  // namespace upsweep::detail
