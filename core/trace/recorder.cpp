// The exported functions through which the headers reach the current Trace.

#include <fmt/core.h>

#include <array>
#include <span>
#include <upsweep/detail/mixed_signs.hpp>
#include <upsweep/detail/recorder.hpp>
#include <upsweep/parts.hpp>

#include "ir/evaluate.hpp"
#include "trace/division.hpp"
#include "trace/mixed_signs.hpp"
#include "trace/trace.hpp"

namespace upsweep::detail {

void record_stores_allowed(bool allowed) { Trace::current().allow_stores(allowed); }

Ref record_parameter() { return Trace::current().take_passed(); }

void record_result(Ref value) { Trace::current().give_back(value); }

Ref record_operation(Op op, Type type, const Ref* operands) {
  Trace& trace = Trace::current();
  if (depends_on_sign(op)) {
    if (trace.type_of(operands[0]) != trace.type_of(operands[1])) return record_mixed(trace, op, operands);
    if ((op == Op::divide || op == Op::remainder) && !ir::is_float(type) && trace.known_value(operands[1])) {
      return divide_by_known(trace, op, operands[0], operands[1]);
    }
  }
  return trace.operation(op, type, std::span(operands, ir::operand_count(op)));
}

Ref record_cast(Ref value, Type type) { return Trace::current().cast(value, type); }

Ref record_argument(Number number, Type type) { return Trace::current().argument(type, compute_cast(number, type)); }

Ref record_constant(Number number, Type type) { return Trace::current().constant(type, compute_cast(number, type)); }

Ref record_unwrapped(Ref value, Type type) {
  Trace& trace = Trace::current();
  const Type from = trace.type_of(value);
  const Ref result = trace.cast(value, type);
  const bool keeps_value = is_signed(from) == is_signed(type) || (is_signed(type) && width_of(from) < width_of(type));
  if (keeps_value || is_float(from) || is_float(type)) return result;

  const Ref with_sign = is_signed(from) ? value : result;
  const std::array operands{with_sign, trace.constant(trace.type_of(with_sign), 0)};
  record_when(trace.operation(Op::less, Type::boolean, operands));
  trace.fault(ir::Cause::bad_init, trace.cast(value, Type::u64), trace.constant(Type::u64, is_signed(from) ? 1 : 0));
  record_end();
  return result;
}

Ref record_init(Number number, Type type) {
  if (!ir::is_float(type)) {
    const auto wide = static_cast<std::int64_t>(compute_cast(number, Type::i64));
    const bool negative = ir::is_signed(number.type) && wide < 0;
    // The complement of a negative number is one less than its magnitude, as `highest` is for the lowest value.
    const auto magnitude = static_cast<std::uint64_t>(negative ? ~wide : wide);
    if ((negative && !ir::is_signed(type)) || magnitude > ir::highest(type)) {
      Trace::current().fail(
          Errc::invalid_argument,
          fmt::format(
              "init {} does not fit in the accumulator, which holds {} to {}; cast the input to a type that holds it",
              negative ? std::to_string(wide) : std::to_string(magnitude),
              ir::is_signed(type) ? static_cast<std::int64_t>(~ir::highest(type)) : 0, ir::highest(type)));
    }
  }
  return record_argument(number, type);
}

Ref record_input_index(std::size_t count, Direction direction) {
  return Trace::current().input_index(count, direction);
}

Ref record_output_index(Direction direction) { return Trace::current().output_index(direction); }

void record_visit(Ref position, std::size_t count) { Trace::current().visit(position, count); }

void record_visit_of_row(std::size_t height, std::size_t length, Direction direction) {
  Trace::current().visit_row(height, length, direction);
}

Direction record_strided(const Strides& strides, std::size_t count, Direction direction, bool writes) {
  return Trace::current().visit_strided(strides, count, direction, writes);
}

Direction record_slice(std::size_t offset, std::size_t size, std::size_t count, Direction direction, bool writes) {
  return Trace::current().visit_slice(offset, size, count, direction, writes);
}

void record_first(const View& count, Type type, std::size_t size, Direction direction) {
  Trace::current().take_first({count, type}, size, direction);
}

void record_return() { Trace::current().leave(); }

void record_read(const View& view, Format format, Direction direction, Ref* item) {
  Trace::current().read(view, format, direction, item);
}

void record_write(const View& view, Format format, const Ref* item, Direction direction) {
  Trace::current().write(view, format, item, direction);
}

Ref record_scalar(const View& view, Type type) { return Trace::current().scalar(view, type); }

void record_gather(const View& view, Format format, Ref index, const Ref* fallback, Ref* item) {
  Trace::current().gather(view, format, index, fallback, item);
}

void record_scatter(const View& view, Format format, Ref index, const Ref* item) {
  Trace::current().scatter(view, format, index, item);
}

Ref record_atomic(Op op, const View& view, Ref index, const Ref* operands) {
  return Trace::current().atomic(op, view, index, operands);
}

Ref record_variable(Ref first_value) { return Trace::current().like_first(Op::variable, {first_value}); }

Ref record_value_of(Ref variable) { return Trace::current().like_first(Op::read, {variable}); }

void record_assign(Ref variable, Ref value) { Trace::current().like_first(Op::assign, {variable, value}); }

void record_when(Ref condition) { Trace::current().open(Op::when, &condition); }

void record_loop() { Trace::current().open(Op::loop, nullptr); }

void record_test(Ref condition) { Trace::current().test(condition); }

void record_end() { Trace::current().close(); }

void abandon_region() noexcept { Trace::current().abandon(); }

void refuse_outer_assignment() {
  Trace::current().fail(Errc::invalid_argument,
                        "the body of a cond or loop assigned to a value that was declared outside it, which would "
                        "change it for every item; return the new value from both sides of cond, or use up::select, or "
                        "keep it in the state of the loop");
}

std::size_t stores_recorded() { return Trace::current().stores(); }

void refuse_idle_cond() {
  Trace::current().fail(Errc::invalid_argument,
                        "a cond returns nothing and stores nothing. Its body runs on the host, once for all the items, "
                        "so a variable that it sets is set for every item; return the value from both sides of cond, "
                        "or use up::select");
}

std::uint64_t compute_operation(Op op, Type common, const Number* operands) {
  if (depends_on_sign(op) && mixes_signs(op, common, is_signed(operands[0].type) || is_signed(operands[1].type))) {
    return compute_mixed(op, common, operands);
  }
  std::array<std::uint64_t, 3> bits{};
  for (std::size_t i = 0; i < ir::operand_count(op); ++i) bits[i] = compute_cast(operands[i], common);
  return ir::evaluate(op, common, common, bits);
}

std::uint64_t compute_cast(Number number, Type type) { return ir::convert(number.bits, number.type, type); }

}  // namespace upsweep::detail
