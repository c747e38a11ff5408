// Recording work on accumulators, whose fields are known only as a call is traced.
#pragma once

#include <cstddef>
#include <span>

#include "trace/trace.hpp"

namespace upsweep::detail {

/// An accumulator that a region can change.
class AccumulatorVariable {
 public:
  AccumulatorVariable(Trace& trace, std::span<const Ref> first) : fields_(trace.memory()) {
    for (const Ref field : first) fields_.push_back(record_variable(field));
  }

  void assign(std::span<const Ref> values) {
    for (std::size_t f = 0; f < fields_.size(); ++f) record_assign(fields_[f], values[f]);
  }

  [[nodiscard]] Refs value() const {
    Refs values(fields_.get_allocator());
    for (const Ref field : fields_) values.push_back(record_value_of(field));
    return values;
  }

 private:
  Refs fields_;
};

/// Records a function of two items: the call's operator, or a comparison.
inline Refs invoke_on_pair(Trace& trace, const Call& call, Stage stage, std::span<const Ref> left,
                           std::span<const Ref> right) {
  Refs operands(left.begin(), left.end(), trace.memory());
  operands.insert(operands.end(), right.begin(), right.end());
  return trace.invoke(call, stage, operands);
}

/// Calls `visit(F{})` with the floating type of a field.
template <class Visit>
auto with_float(Type type, const Visit& visit) {
  return type == Type::f32 ? visit(float{}) : visit(double{});
}

}  // namespace upsweep::detail
