#include "dynamic/calls.hpp"

#include <algorithm>
#include <array>
#include <upsweep/algorithms.hpp>
#include <upsweep/groups.hpp>
#include <upsweep/search.hpp>
#include <upsweep/sets.hpp>
#include <utility>
#include <vector>

namespace upsweep::dynamic {
namespace {

using detail::Call;
using detail::record_operation;
using detail::record_parameter;
using detail::record_result;
using detail::Stage;

/// As detail::Moving.
struct Moving {
  const Items& in;
  const Items& out;

  void operator()(Stage stage) const { (stage == Stage::load ? in : out).record(); }
  [[nodiscard]] Call call(Primitive primitive) const { return describe(primitive, in.size, out.size, *this); }
};

const Items kNowhere{detail::kAnySize, [] {}};

std::uint64_t infinity_of(const ItemType& type) {
  if (type.packing == Packing::half) return detail::infinity_of<half>();
  if (type.packing == Packing::bfloat16) return detail::infinity_of<bfloat16>();
  return ir::with_type(type.stored.type, []<class T>(T) { return detail::infinity_of<T>(); });
}

/// It points to both.
detail::Sorting sorting_of(Primitive primitive, const Moving& moving, const Order& order, const Cut* cut) {
  std::size_t bytes = 0;
  for (const ItemType* field : order.fields) bytes += field->bytes();
  const bool is_whole = order.keys == order.fields.size() &&
                        std::ranges::all_of(order.fields, [](auto field) { return infinity_of(*field) == 0; });
  const auto form = is_whole ? detail::Order::Form::whole_key : detail::Order::Form::key;
  return {moving.call(primitive), {describe(primitive, 0, 0, order), form, order.keys}, bytes, cut};
}

/// Calls `submit` with the place for a count.
template <class Submit>
Scalar<std::size_t> counted(const Queue& queue, Primitive primitive, const Submit& submit) {
  detail::Cell count = detail::allocate_cell(queue.state(), primitive, 1);
  submit(count.view);
  return Scalar<std::size_t>(std::move(count));
}

/// Calls `visit` with a number of a type that holds every one of `type`. There are only four such, to keep pairs few.
template <class Visit>
auto with_wide_type(Type type, const Visit& visit) {
  if (type == Type::f32) return visit(float{});
  if (type == Type::f64) return visit(double{});
  return type == Type::u64 ? visit(std::uint64_t{}) : visit(std::int64_t{});
}

/// As detail::Nearest, with the type in which it is compared.
struct Nearest {
  Type type;
  Ref value;
  Ref is_lower;
  Ref is_higher;
};

Nearest nearest_among(Type items, Ref number, Type type) {
  if (type == items) {
    const Ref never = detail::record_constant({Type::boolean, 0}, Type::boolean);
    return {type, number, never, never};
  }
  return with_wide_type(items, [&]<class T>(T) {
    return with_wide_type(type, [&]<class X>(X) {
      const auto found = detail::nearest<T>(Value<X>(record_cast(number, detail::type_of<X>())));
      return Nearest{detail::type_of<T>(), found.value.ref(), found.is_lower.ref(), found.is_higher.ref()};
    });
  });
}

}  // namespace

void Folding::operator()(Stage stage) const {
  if (stage == Stage::load) {
    in.record();
  } else if (stage == Stage::combine) {
    op();
  } else if (stage == Stage::store) {
    out.record();
  } else {
    init();
  }
}

Call Folding::call() const {
  Call call = describe(primitive, in.size, out.size, *this, static_cast<bool>(init));
  call.is_exact = is_exact;
  return call;
}

void Order::operator()(Stage /*order*/) const {
  for (const ItemType* key : fields.first(keys))
    record_result(detail::record_sortable(record_parameter(), infinity_of(*key), is_descending));
}

void map(const Queue& queue, std::size_t inputs, const Items& write) {
  const auto trace = [&](Stage /*store*/) { write.record(); };
  submit(*queue.state(), detail::describe(Primitive::map, inputs, write.size, trace));
}

void fold(const Queue& queue, const Folding& folding, const Cut* cut) {
  if (folding.is_exact) {
    submit_exact_sum(*queue.state(), folding.call(), cut);
  } else if (cut != nullptr) {
    submit_lines(*queue.state(), folding.call(), *cut);
  } else {
    submit(*queue.state(), folding.call());
  }
}

void fold_by_offsets(const Queue& queue, const Folding& folding, const Items& offsets) {
  submit_by_offsets(*queue.state(), folding.call(), Moving{offsets, kNowhere}.call(folding.primitive));
}

void fold_by_index(const Queue& queue, const Folding& folding, const Items& indices, const Cut* rows) {
  submit_by_index(*queue.state(), folding.call(), Moving{indices, kNowhere}.call(folding.primitive), rows);
}

void reduce_groups(const Queue& queue, const Folding& folding, const Items& keys, const Items& keys_out,
                   const Order& order, const detail::View& count) {
  const Moving moving{keys, keys_out};
  submit_group_by(*queue.state(), folding.call(), sorting_of(folding.primitive, moving, order, nullptr), count);
}

std::size_t reduce_groups(const Queue& queue, const Folding& folding, const Items& keys, const Items& keys_out,
                          const Order& order) {
  const auto submit = [&](const detail::View& count) { reduce_groups(queue, folding, keys, keys_out, order, count); };
  return counted(queue, folding.primitive, submit).get();
}

std::size_t reduce_runs(const Queue& queue, const Folding& folding, const Items& keys, const Items& keys_out,
                        std::size_t key_fields) {
  const auto trace = [&](Stage stage) {
    if (stage != Stage::order) {
      Moving{keys, keys_out}(stage);
      return;
    }
    std::vector<Ref> first(key_fields);
    std::ranges::generate(first, record_parameter);
    Ref all = detail::record_constant({Type::boolean, 1}, Type::boolean);
    for (const Ref field : first) {
      const Ref same = record_operation(Op::equal, Type::boolean, std::array{field, record_parameter()}.data());
      all = record_operation(Op::bit_and, Type::boolean, std::array{all, same}.data());
    }
    record_result(all);
  };
  const auto submit = [&](const detail::View& count) {
    const Call call = detail::describe(folding.primitive, keys.size, keys_out.size, trace);
    submit_by_key(*queue.state(), folding.call(), {call, true}, count);
  };
  return counted(queue, folding.primitive, submit).get();
}

void find_extreme(const Queue& queue, Primitive primitive, const Items& in, Type type, const Winners& out,
                  const Cut* cut) {
  const Type position = in.size <= UINT32_MAX ? Type::u32 : Type::u64;
  const auto load = [&] {
    in.record();
    record_result(record_cast(record_input_index(in.size, detail::Direction::forward), position));
  };
  const auto better = [&] {
    const std::array earlier{record_parameter(), record_parameter()};
    const std::array later{record_parameter(), record_parameter()};
    const Ref wins = detail::record_later_wins(primitive, earlier[0], later[0]);
    record_result(record_operation(Op::select, type, std::array{later[0], earlier[0], wins}.data()));
    record_result(record_operation(Op::select, position, std::array{later[1], earlier[1], wins}.data()));
  };
  const auto store = [&] {
    const Ref number = record_parameter();
    const Ref index = record_cast(record_parameter(), Type::u64);
    out.record(number, cut != nullptr ? record_position(*cut, index) : index);
  };
  fold(queue, {primitive, {in.size, load}, better, {}, {out.size, store}}, cut);
}

void sort(const Queue& queue, Primitive primitive, const Items& in, const Items& out, const Order& order,
          const Cut* cut, std::uint64_t most) {
  const Moving moving{in, out};
  const detail::Sorting sorting = sorting_of(primitive, moving, order, cut);
  if (primitive == Primitive::argsort) {
    submit_argsort(*queue.state(), sorting, most);
  } else if (primitive == Primitive::top_k) {
    submit_top_k(*queue.state(), sorting);
  } else {
    submit_sort(*queue.state(), sorting);
  }
}

void histogram(const Queue& queue, const Items& indices, const Items& counts, std::uint64_t most) {
  submit_histogram(*queue.state(), Moving{indices, counts}.call(Primitive::histogram), most);
}

void copy_if(const Queue& queue, const Items& in, const Items& out, const detail::View& count) {
  submit_copy_if(*queue.state(), Moving{in, out}.call(Primitive::copy_if), count);
}

Scalar<std::size_t> copy_if(const Queue& queue, const Items& in, const Items& out) {
  return counted(queue, Primitive::copy_if, [&](const detail::View& count) { copy_if(queue, in, out, count); });
}

void unique(const Queue& queue, const Items& in, const Items& out, const Order& order, const detail::View& count) {
  const Moving moving{in, out};
  submit_unique(*queue.state(), sorting_of(Primitive::unique, moving, order, nullptr), count);
}

Ref record_bound(bool is_upper, const Sorted& sorted, Ref sought, Type type) {
  const Nearest nearest = nearest_among(sorted.type, sought, type);
  const auto sortable = [&](Ref number) {
    return detail::record_sortable(number, infinity_of(item_type_of(nearest.type)), sorted.is_descending);
  };
  detail::SoughtField field{sortable(nearest.value), nearest.is_lower, nearest.is_higher};
  if (sorted.is_descending) std::swap(field.goes_before, field.goes_after);
  const auto test = [&] {
    const Ref key = sortable(record_cast(sorted.read(), nearest.type));
    return record_goes_before(&key, &field, 1, is_upper);
  };
  const auto thunk = [](const void* context) { return (*static_cast<decltype(&test)>(context))(); };
  return detail::record_partition_point({sorted.size, thunk, &test}, nullptr);
}

}  // namespace upsweep::dynamic
