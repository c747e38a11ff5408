#include "dynamic/primitives.hpp"

#include <fmt/core.h>

#include <upsweep/detail/widening.hpp>
#include <upsweep/error.hpp>
#include <utility>

#include "dynamic/calls.hpp"
#include "dynamic/cargo.hpp"

namespace upsweep::dynamic {
namespace {

using detail::Shape;

/// An expression that reads no buffer item by item has as many items as suit the output.
std::size_t input_size(const Fold& fold, const Array& out) {
  if (fold.items.size) return *fold.items.size;
  if (fold.primitive != Primitive::reduce) return out.view.count;
  if (!fold.row_length) return fold.items.own_size();
  std::size_t size = 0;
  if (!__builtin_mul_overflow(out.view.count, *fold.row_length, &size)) return size;
  throw Error(Errc::invalid_argument,
              fmt::format("the size of {} rows of {} items overflows; was a negative length converted to size_t?",
                          out.view.count, *fold.row_length));
}

Shape shape_of(const Lambda& op) { return op.result.sketch.shape_as(0); }

/// As detail::accumulator. Also gives the operator at that type.
std::pair<Type, Lambda> accumulator_for(const Fold& fold, Type out) {
  // An init of the items' type changes nothing.
  const detail::FieldTypes field{fold.items.result.type, out, (fold.init ? *fold.init : fold.items).result.type};
  const Type first = widest(field);
  Lambda op = fold.op(first);
  const Type returned = op.result.type;
  Type type = accumulator_type(field, shape_of(op), returned);
  if (type == first) return {type, std::move(op)};
  op = fold.op(type);
  if (follows(first, type, op.result.type)) return {type, std::move(op)};
  type = accumulator_type(field, Shape::bounded, returned);
  return {type, fold.op(type)};
}

/// Calls `submit` with the Folding of `count` items.
void with_folding(const Fold& request, std::size_t count, const Array& out,
                  const detail::InlineFunction<void(const Folding&)>& submit) {
  const auto chosen = accumulator_for(request, out.type->value_type());
  const Type accumulator = chosen.first;
  const Lambda& op = chosen.second;
  const bool is_logical = shape_of(op) == Shape::logical;
  const std::optional<Lambda>& init = request.init;
  if (init && ir::is_float(init->result.type) && !ir::is_float(accumulator)) {
    throw Error(Errc::invalid_argument,
                "a floating init cannot start a reduce or scan of integers into integers; give an integer, or convert "
                "the items, as in double(x)");
  }

  const auto record = [&](const Lambda& given) { return given.record(count); };
  const auto give = [&](Ref value) { detail::record_result(detail::record_cast(value, accumulator)); };
  // A logical operator never sees an item that stands alone.
  const auto give_operand = [&](Ref value) { give(is_logical ? detail::record_cast(value, Type::boolean) : value); };
  const auto give_init = [&](const Lambda& first) {
    if (first.result.is_known && !is_logical) {
      detail::record_result(detail::record_init(first.result.number(), accumulator));
    } else if (shape_of(op) == Shape::extreme) {
      detail::record_result(detail::record_unwrapped(record(first), accumulator));
    } else {
      give_operand(record(first));
    }
  };
  Folding folding{request.primitive,
                  {count, [&] { give_operand(record(request.items)); }},
                  [&] { give(record(op)); },
                  {},
                  {out.view.count, [&] { out.record_output(detail::record_parameter()); }},
                  op.is_exact_sum};
  if (init) folding.init = [&, &first = *init] { give_init(first); };
  submit(folding);
}

/// It points to `indices`.
Items as_bins(const Lambda& indices, std::size_t count) {
  return {count, [&indices, count] { detail::record_result(indices.record(count)); }};
}

}  // namespace

void map(const Queue& queue, const Lambda& items, const Array& out) {
  const std::size_t count = items.size.value_or(out.view.count);
  map(queue, count, {out.view.count, [&] { out.record_output(items.record(count)); }});
}

void fold(const Queue& queue, const Fold& request, const Array& out) {
  const Rows rows(request.row_length);
  with_folding(request, input_size(request, out), out, [&](const auto& folding) { fold(queue, folding, rows.cut()); });
}

void fold_by_offsets(const Queue& queue, const Fold& request, const Lambda& offsets, const Array& out) {
  const bool is_reduce = request.primitive == Primitive::reduce;
  const std::size_t count = is_reduce ? offsets.size.value_or(out.view.count + 1) : offsets.own_size();
  const auto load = [&] { detail::record_result(detail::record_cast(offsets.record(count), Type::u64)); };
  with_folding(request, input_size(request, out), out,
               [&](const auto& folding) { fold_by_offsets(queue, folding, {count, load}); });
}

void reduce_by_index(const Queue& queue, const Fold& request, const Lambda& indices, const Array& out) {
  const std::size_t count = shared_size(request.items, indices, "indices");
  with_folding(request, count, out,
               [&](const auto& folding) { fold_by_index(queue, folding, as_bins(indices, count), nullptr); });
}

void reduce_groups(const Queue& queue, const Fold& request, const Lambda& keys, const Array* keys_out, const Array& out,
                   const detail::View& groups) {
  const std::size_t count = shared_size(request.items, keys, "keys");
  const Cargo cargo(keys, count, keys_out);
  with_folding(request, count, out, [&](const auto& folding) {
    reduce_groups(queue, folding, cargo.input(), cargo.output(), cargo.order(), groups);
  });
}

void histogram(const Queue& queue, const Lambda& indices, const Array& counts) {
  const auto store = [&] { counts.record_output(detail::record_parameter()); };
  histogram(queue, as_bins(indices, indices.own_size()), {counts.view.count, store}, counts.type->greatest_count());
}

}  // namespace upsweep::dynamic
