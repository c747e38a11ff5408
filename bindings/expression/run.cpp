#include "expression/run.hpp"

#include <fmt/core.h>
#include <upsweep/upsweep.h>

#include <upsweep/error.hpp>
#include <upsweep/segments.hpp>

#include "expression/parser.hpp"
#include "runtime/text.hpp"

namespace upsweep::expression {
namespace {

using detail::Primitive;
using detail::Stage;

/// Text past the limit was cut short, so it may not be as blank as it looks.
bool is_blank(std::string_view text) {
  return text.size() <= UPSWEEP_MAX_EXPRESSION_LENGTH && detail::trimmed(text).empty();
}

void record_output(const Array& out, Ref value) {
  const Ref item = out.type->pack(value);
  detail::record_write(out.view, out.type->format(), &item, detail::Direction::forward);
}

/// An expression that reads no buffer item by item has as many items as suit the output.
std::size_t input_size(const Fold& fold, const Parsed& items, const Array& out) {
  if (items.size) return *items.size;
  if (fold.primitive != Primitive::reduce) return out.view.count;
  if (!fold.row_length) {
    throw Error(Errc::invalid_argument,
                "the expression has no size, as it names no buffer without an index; name one, as in x * x");
  }
  std::size_t size = 0;
  if (!__builtin_mul_overflow(out.view.count, *fold.row_length, &size)) return size;
  throw Error(Errc::invalid_argument,
              fmt::format("the size of {} rows of {} items overflows; was a negative length converted to size_t?",
                          out.view.count, *fold.row_length));
}

/// As detail::accumulator.
Type accumulator_for(Type item, Type out, const std::optional<Parsed>& init, std::string_view op, const Names& names) {
  if (is_same_kind(item, out)) return widen(item, out);
  const Type type = init ? widen(item, init->result.type) : item;
  if (ir::size_of(item) > 2) return type;
  const Parsed narrow = parse_operator(op, names, item);
  return widen(type, narrow.is_plus_or_times ? Type::i64 : narrow.result.type);
}

}  // namespace

void run_map(const Queue& queue, std::string_view items, const Names& names, const Array& out) {
  const Parsed parsed = parse_items(items, names);
  const std::size_t count = parsed.size.value_or(out.view.count);
  const auto trace = [&](Stage /*store*/) { record_output(out, parsed.formula.record(parsed.result, count)); };
  detail::submit(*queue.state(), detail::describe(Primitive::map, count, out.view.count, trace));
}

void run_fold(const Queue& queue, const Fold& fold, const Names& names, const Array& out) {
  const Parsed items = parse_items(fold.items, names);
  const std::size_t count = input_size(fold, items, out);
  const auto init = is_blank(fold.init) ? std::nullopt : std::optional(parse_init(fold.init, names));
  const std::string_view op_text = is_blank(fold.op) ? "plus" : fold.op;
  const Type accumulator = accumulator_for(items.result.type, out.type->value_type(), init, op_text, names);
  const Parsed op = parse_operator(op_text, names, accumulator);
  if (init && ir::is_float(init->result.type) && !ir::is_float(accumulator)) {
    throw Error(Errc::invalid_argument,
                "a floating init cannot start a reduce or scan of integers; give an integer, or convert the items, as "
                "in double(x)");
  }

  const auto give = [&](const Parsed& parsed) {
    detail::record_result(detail::record_cast(parsed.formula.record(parsed.result, count), accumulator));
  };
  const auto trace = [&](Stage stage) {
    if (stage == Stage::load) {
      give(items);
    } else if (stage == Stage::combine) {
      give(op);
    } else if (stage == Stage::store) {
      record_output(out, detail::record_parameter());
    } else if (init && init->result.is_known) {
      detail::record_result(detail::record_init(init->result.number(), accumulator));
    } else if (init) {
      give(*init);
    }
  };
  const detail::Call call = detail::describe(fold.primitive, count, out.view.count, trace, init.has_value());
  if (fold.row_length) {
    detail::submit_lines(*queue.state(), call, {detail::Cut::Form::rows, *fold.row_length, {}});
  } else {
    detail::submit(*queue.state(), call);
  }
}

}  // namespace upsweep::expression
