#include "dynamic/sorting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <upsweep/error.hpp>

#include "dynamic/calls.hpp"
#include "dynamic/cargo.hpp"

namespace upsweep::dynamic {
namespace {

using detail::record_cast;
using detail::record_parameter;
using detail::record_result;

/// The recorder checks that the other has the same.
std::size_t output_size(const Array* a, const Array* b) { return (a != nullptr ? a : b)->view.count; }

/// Throws unless the output can tell so many places apart.
void check_holds(const Positions& positions, std::size_t places) {
  if (positions.array == nullptr) return;
  const ItemType& type = *positions.array->type;
  if (!type.is_integer()) {
    throw Error(Errc::invalid_argument, fmt::format("positions holds {}; give it integers", type.name));
  }
  const std::uint64_t most = ir::highest(type.stored.type);
  if (places == 0 || places - 1 <= most - positions.first) return;
  throw Error(Errc::invalid_argument,
              fmt::format("the positions go up to {}, and the output holds at most {}; give it wider integers",
                          places - 1 + positions.first, most));
}

/// The same for the places in a row of an input that has `count` items.
void check_holds(const Positions& positions, const Sequence& in, std::size_t count) {
  check_holds(positions, std::min(in.row_length.value_or(count), count));
}

/// `position` counts from 0.
void store(const Positions& positions, Ref position) {
  if (positions.array == nullptr) return;
  const std::array terms{record_cast(position, Type::u64),
                         detail::record_constant({Type::u64, positions.first}, Type::u64)};
  positions.array->record_output(positions.first == 0 ? position
                                                      : detail::record_operation(Op::add, Type::u64, terms.data()));
}

}  // namespace

void sort(const Queue& queue, const Sequence& in, const Array& out) {
  const Cargo cargo(in.items, in.items.size.value_or(out.view.count), &out);
  sort(queue, Primitive::sort, cargo.input(), cargo.output(), cargo.order(in.is_descending), Rows(in.row_length).cut(),
       0);
}

void sort_by_key(const Queue& queue, const Sequence& keys, const Lambda& values, const Array* keys_out,
                 const Array* values_out) {
  const std::size_t outputs = output_size(keys_out, values_out);
  const std::size_t count = keys.items.size || values.size ? shared_size(keys.items, values, "values") : outputs;
  const std::array fields{Cargo(keys.items, count, keys_out), Cargo(values, count, values_out)};
  const std::array types{fields[0].type(), fields[1].type()};
  sort(queue, Primitive::sort_by_key, {count, [&] { std::ranges::for_each(fields, &Cargo::load); }},
       {outputs, [&] { std::ranges::for_each(fields, &Cargo::store); }}, {types, 1, keys.is_descending},
       Rows(keys.row_length).cut(), 0);
}

void argsort(const Queue& queue, const Sequence& in, const Positions& positions) {
  const std::size_t outputs = positions.array->view.count;
  const std::size_t count = in.items.size.value_or(outputs);
  check_holds(positions, in, count);
  const Cargo cargo(in.items, count, nullptr);
  sort(queue, Primitive::argsort, cargo.input(), {outputs, [&] { store(positions, record_parameter()); }},
       cargo.order(in.is_descending), Rows(in.row_length).cut(), UINT64_MAX);
}

void top_k(const Queue& queue, const Sequence& in, const Array* values, const Positions& positions) {
  const std::size_t count = in.items.own_size();
  check_holds(positions, in, count);
  const Rows rows(in.row_length);
  const Cargo cargo(in.items, count, values);
  const bool has_positions = positions.array != nullptr;
  const Type position = count <= UINT32_MAX ? Type::u32 : Type::u64;
  const auto load = [&] {
    cargo.load();
    if (!has_positions) return;
    const Ref index = record_input_index(count, detail::Direction::forward);
    record_result(record_cast(rows.cut() != nullptr ? record_position(*rows.cut(), index) : index, position));
  };
  const auto store_both = [&] {
    cargo.store();
    if (has_positions) store(positions, record_parameter());
  };
  const std::array types{cargo.type(), &item_type_of(position)};
  // The library's top_k reverses the order that it is given.
  const Order order{std::span(types).first(has_positions ? 2 : 1), 1, !in.is_descending};
  sort(queue, Primitive::top_k, {count, load}, {output_size(values, positions.array), store_both}, order, rows.cut(),
       0);
}

void find_extreme(const Queue& queue, Primitive primitive, const Sequence& in, const Array* values,
                  const Positions& positions) {
  const std::size_t count = in.items.own_size();
  check_holds(positions, in, count);
  const auto store_both = [&](Ref number, Ref position) {
    if (values != nullptr) values->record_output(number);
    store(positions, position);
  };
  find_extreme(queue, primitive, {count, [&] { record_result(in.items.record(count)); }}, in.items.result.type,
               {output_size(values, positions.array), store_both}, Rows(in.row_length).cut());
}

void search(const Queue& queue, bool is_upper, const Sequence& sorted, const Lambda& sought,
            const Positions& positions) {
  const std::size_t size = sorted.items.own_size();
  check_holds(positions, size + 1);
  const Sorted table{size, sorted.items.result.type, [&] { return sorted.items.record(size); }, sorted.is_descending};
  const std::size_t outputs = positions.array->view.count;
  const std::size_t count = sought.size.value_or(outputs);
  const auto write = [&] { store(positions, record_bound(is_upper, table, sought.record(count), sought.result.type)); };
  map(queue, count, {outputs, write});
}

void copy_if(const Queue& queue, const Lambda& items, const Lambda& condition, const Array& out,
             const detail::View& count) {
  const std::size_t size = shared_size(items, condition, "flags");
  const Cargo cargo(items, size, &out);
  const auto load = [&] {
    cargo.load();
    record_result(record_cast(condition.record(size), Type::boolean));
  };
  copy_if(queue, {size, load}, cargo.output(), count);
}

void unique(const Queue& queue, const Lambda& items, const Array& out, const detail::View& count) {
  const Cargo cargo(items, items.own_size(), &out);
  unique(queue, cargo.input(), cargo.output(), cargo.order(), count);
}

}  // namespace upsweep::dynamic
