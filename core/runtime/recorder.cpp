// The exported functions through which the headers reach the current Trace.

#include <fmt/core.h>

#include <array>
#include <upsweep/detail/recorder.hpp>

#include "ir/evaluate.hpp"
#include "runtime/trace.hpp"

namespace upsweep::detail {

void record_begin(Stage stage) { Trace::current().begin(stage); }

void record_stores_allowed(bool allowed) { Trace::current().allow_stores(allowed); }

Ref record_parameter(Type type) { return Trace::current().parameter(type); }

void record_result(Ref value) {
  Trace& trace = Trace::current();
  trace.add({Op::result, trace.type_of(value), 0, {value.node, ir::kNone, ir::kNone}});
}

Ref record_operation(Op op, Type type, const Ref* operands) {
  Trace& trace = Trace::current();
  ir::Node node{op, type};
  for (std::size_t i = 0; i < ir::operand_count(op); ++i) node.operands[i] = trace.id_of(operands[i]);
  return trace.add(node);
}

Ref record_cast(Ref value, Type type) { return Trace::current().cast(value, type); }

Ref record_argument(Number number, Type type) { return Trace::current().argument(type, compute_cast(number, type)); }

Ref record_init(Number number, Type type) {
  if (!ir::is_float(type)) {
    const auto wide = static_cast<std::int64_t>(compute_cast(number, Type::i64));
    const bool negative = ir::is_signed(number.type) && wide < 0;
    // The complement of a negative number is one less than its magnitude, as `highest` is for the lowest value.
    const auto magnitude = static_cast<std::uint64_t>(negative ? ~wide : wide);
    if ((negative && !ir::is_signed(type)) || magnitude > ir::highest(type)) {
      Trace::current().fail(
          Errc::invalid_argument,
          fmt::format("init {} does not fit in the accumulator, {}; convert the input with up::cast<T> to a type that "
                      "holds it",
                      negative ? std::to_string(wide) : std::to_string(magnitude), ir::name_of(type)));
    }
  }
  return record_argument(number, type);
}

Ref record_input_index(std::size_t count, Direction direction) {
  return Trace::current().input_index(count, direction);
}

Ref record_output_index(Direction direction) { return Trace::current().output_index(direction); }

Ref record_read(const View& view, Type type, Direction direction) {
  return Trace::current().read(view, type, direction);
}

void record_write(const View& view, Ref value, Direction direction) { Trace::current().write(view, value, direction); }

Ref record_scalar(const View& view, Type type) { return Trace::current().scalar(view, type); }

Ref record_gather(const View& view, Type type, Ref index, const Ref* fallback) {
  return Trace::current().gather(view, type, index, fallback);
}

void record_scatter(const View& view, Ref index, Ref value, const Ref* mask) {
  Trace::current().scatter(view, index, value, mask);
}

std::uint64_t compute_operation(Op op, Type common, const Number* operands) {
  std::array<std::uint64_t, 3> bits{};
  for (std::size_t i = 0; i < ir::operand_count(op); ++i) bits[i] = compute_cast(operands[i], common);
  return ir::evaluate(op, common, common, bits);
}

std::uint64_t compute_cast(Number number, Type type) { return ir::convert(number.bits, number.type, type); }

}  // namespace upsweep::detail
