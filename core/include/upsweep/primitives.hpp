// Map, reduce and scan. Each call traces its lambdas, and runs fused kernels on the queue.
#pragma once

#include <cstddef>
#include <type_traits>
#include <upsweep/carry.hpp>
#include <upsweep/detail/accumulator.hpp>
#include <upsweep/operators.hpp>
#include <upsweep/queue.hpp>
#include <upsweep/scalar.hpp>
#include <upsweep/segments.hpp>
#include <upsweep/views.hpp>

namespace upsweep {
namespace detail {

using Plus = std::remove_const_t<decltype(plus)>;
static_assert(kShapes<int, Plus>[0] == Shape::sum, "this compiler cannot run an operator as it compiles");

template <class F>
inline constexpr bool kIsExactSum = std::is_same_v<std::remove_const_t<F>, ExactSum>;

/// `cut` is null for a whole array.
UPSWEEP_EXPORT void submit_exact_sum(QueueState& queue, const Call& call, const Cut* cut);

/// Runs a kernel of one function.
template <class Trace>
void submit(const Queue& queue, Primitive primitive, std::size_t inputs, std::size_t outputs, const Trace& trace) {
  submit(*queue.state(), describe(primitive, inputs, outputs, trace));
}

/// The output that fills a new Scalar.
template <class T>
class CellOutput {
 public:
  CellOutput(const Queue& queue, Primitive primitive)
      : cell_(allocate_cell(queue.state(), primitive, kFieldCount<T>)) {}

  [[nodiscard]] std::size_t size() const { return 1; }

  template <class X>
  void receive(const X& item, Direction direction) const {
    std::size_t next = 0;
    for_each_field<T>(item, [&]<class F>(std::type_identity<F>, const auto& field) {
      Buffer<F>(cell_.field(next++)).receive(field, direction);
    });
  }

  Scalar<T> release() { return Scalar<T>(std::move(cell_)); }

 private:
  Cell cell_;
};

/// Gives an item or an init as an A. A logical operator never sees one that stands alone, so it is made 0 or 1 here.
template <class A, class X>
void record_operand(const X& operand, const Shapes<A>& shapes) {
  std::size_t next = 0;
  for_each_field<A>(operand, [&]<class F, class Y>(std::type_identity<F>, const Y& field) {
    static_assert(!std::is_integral_v<F> || std::is_integral_v<Item<Y>>,
                  "a floating init cannot start a reduce or scan of integers into integers: pass an integer, or "
                  "convert the input with up::cast<T>");
    const Shape shape = shapes[next++];
    if (shape == Shape::logical) {
      record_result(record_as<F>(Value<bool>(field)));
    } else if constexpr (HostNumber<Y> && !ShortFloat<F>) {
      record_result(record_init(number_for<F>(without_enum(field)), type_of<F>()));
    } else if constexpr (std::is_integral_v<F> && std::is_signed_v<F> != std::is_signed_v<Item<Y>>) {
      record_result(shape == Shape::extreme ? record_unwrapped(record_as<Item<Y>>(field), type_of<F>())
                                            : record_as<F>(field));
    } else {
      record_result(record_as<F>(field));
    }
  });
}

/// Stops the build with a hint where F is an initial value.
template <class F>
consteval bool is_operator() {
  static_assert(!Single<F> && !Compound<F>,
                "the operator comes before the initial value: write (q, in, up::plus, init) or (q, in, out, up::plus, "
                "init)");
  return !Single<F> && !Compound<F>;
}

/// Records the functions of a reduce or scan that works in A. What it is given must outlive it.
template <class A, class In, class Out, class F, class Init>
struct Folding {
  const In& in;
  const Out& out;
  F& op;
  const Init& init;

  using Traced = decltype(record_parameters<A>());
  static_assert(!kIsExactSum<F>, "exact_sum is for a reduce: scans take up::plus");
  static_assert(kIsExactSum<F> || TakesTwo<Generic<F>, A>,
                "the operator must take two `auto` parameters: it is called with up::Value<T>, or tuples of them");

  void operator()(Stage stage) const {
    if (stage == Stage::load) {
      record_operand<A>(items_of(in).trace(Direction::forward), kShapes<A, Generic<F>>);
    } else if (stage == Stage::combine) {
      Traced left = record_parameters<A>();
      Traced right = record_parameters<A>();
      record_results<A>(generic(op)(std::move(left), std::move(right)));
    } else if (stage == Stage::store) {
      out.receive(record_parameters<A>(), Direction::forward);
    } else if constexpr (kIsCarry<Init>) {
      if (const auto& first = init.init()) record_operand<A>(*first, kShapes<A, Generic<F>>);
    } else if constexpr (!std::is_same_v<Init, NoInit>) {
      record_operand<A>(init, kShapes<A, Generic<F>>);
    }
  }

  /// It points to this.
  [[nodiscard]] Call call(Primitive primitive) const {
    bool has_init = !std::is_same_v<Init, NoInit>;
    if constexpr (kIsCarry<Init>) has_init = init.init().has_value();
    return describe(primitive, items_of(in).size(), out.size(), *this, has_init);
  }
};

template <class In, class T>
void carry_on(const Queue& queue, const Call& call, const Carry<T>& carry) {
  static_assert(!Segmented<In>, "a Carry continues a whole array: it cannot go with segments, shards or ranks");
  submit_carried(queue, call, carry.state());
}

template <class A, class In, class Out, class F, class Init>
auto fold_as(const Queue& queue, Primitive primitive, const In& in, const Out& out, F& op, const Init& init) {
  const Folding<A, In, Out, F, Init> folding{in, out, op, init};
  if constexpr (kIsCarry<Init>) {
    carry_on<In>(queue, folding.call(primitive), init);
  } else if constexpr (Segmented<In>) {
    return in.submit(queue, folding.call(primitive));
  } else {
    submit(*queue.state(), folding.call(primitive));
  }
}

/// The accumulator of a reduce, for which `exact_sum` counts as `plus`.
template <class In, class Target, class F, class Init>
using Total = Accumulator<In, Target, std::conditional_t<kIsExactSum<F>, Plus, F>, Init>;

template <class A, class In, class Out, class F, class Init>
auto reduce_as(const Queue& queue, const In& in, const Out& out, F& op, const Init& init) {
  if constexpr (kIsExactSum<F>) {
    const Folding<A, In, Out, const Plus, Init> folding{in, out, plus, init};
    Call call = folding.call(Primitive::reduce);
    call.is_exact = true;
    if constexpr (kIsCarry<Init>) {
      carry_on<In>(queue, call, init);
    } else if constexpr (Input<In>) {
      submit_exact_sum(*queue.state(), call, nullptr);
    } else if constexpr (requires { in.cut; }) {
      submit_exact_sum(*queue.state(), call, &in.cut);
    } else {
      return in.submit(queue, call);
    }
  } else {
    return fold_as<A>(queue, Primitive::reduce, in, out, op, init);
  }
}

template <class In, class Out, class F, class Init>
void scan(const Queue& queue, Primitive primitive, const In& in, const Out& out, F& op, const Init& init) {
  static_assert(!requires { in.stops; }, "ranges may overlap, so a scan cannot take by_ranges: scan by_offsets");
  if constexpr (is_operator<F>())
    fold_as<Total<ItemsOf<In>, typename Out::Target, F, Init>>(queue, primitive, in, out, op, init);
}

}  // namespace detail

/// `out[i] = f(in[i])`. `f` runs exactly once an item, and may use `store`.
template <Input In, Output Out, class F = decltype(identity)>
void map(const Queue& queue, const In& in, const Out& out, F f = identity) {
  detail::submit(queue, detail::Primitive::map, in.size(), out.size(), [&](detail::Stage /*store*/) {
    const auto item = in.trace(detail::Direction::forward);
    detail::record_stores_allowed(true);
    const auto result = detail::lift(detail::call_spread(f, item));
    detail::record_stores_allowed(false);
    out.receive(result, detail::Direction::forward);
  });
}

/// Sets every item of `out` to `value`: a number, a Scalar, or a tuple or struct.
template <Output Out, class X>
void fill(const Queue& queue, const Out& out, const X& value) {
  static_assert(detail::kHasSize<typename Out::Target>, "fill writes to buffers: a sink has no size");
  map(queue, iota(out.size()), out, [&](auto /*index*/) { return value; });
}

/// Calls `f(item)` exactly once an item, in no particular order. `f` writes with `store`.
template <Input In, class F>
void for_each(const Queue& queue, const In& in, F f) {
  detail::submit(queue, detail::Primitive::for_each, in.size(), in.size(), [&](detail::Stage /*store*/) {
    const auto item = in.trace(detail::Direction::forward);
    detail::record_stores_allowed(true);
    detail::call_spread(f, item);
  });
}

/// Calls `f(range, item)` once for each item of each range. The threads share the items evenly, whatever the lengths.
template <class In, class Starts, class Stops, class F>
void for_each(const Queue& queue, const detail::ByRanges<In, Starts, Stops>& ranges, F f) {
  using T = detail::InputItem<In>;
  const auto out = sink(std::move(f));
  const auto trace = [&](detail::Stage stage) {
    if (stage == detail::Stage::load) return detail::record_results<T>(ranges.items.trace(detail::Direction::forward));
    out.receive(detail::record_parameters<T>(), detail::Direction::forward);
  };
  ranges.submit(queue, detail::describe(detail::Primitive::for_each, ranges.items.size(), ranges.starts.size(), trace));
}

/// Calls `f(i)` once for each index below `count`.
template <class F>
void for_each(const Queue& queue, std::size_t count, F f) {
  for_each(queue, iota(count), std::move(f));
}

/// Computes arithmetic on Scalars, such as `rr / pAp`, into a Scalar of its own.
template <class X>
  requires Uniform<X> || Element<X> || detail::Compound<X>
[[nodiscard]] auto evaluate(const Queue& queue, const X& expression) {
  detail::CellOutput<detail::Item<X>> out(queue, detail::Primitive::evaluate);
  detail::submit(queue, detail::Primitive::evaluate, 1, 1,
                 [&](detail::Stage /*store*/) { out.receive(expression, detail::Direction::forward); });
  return out.release();
}

/// Combines `init`, if given, and all the items with an associative operator. Returns a Scalar, without waiting.
template <detail::Foldable In, class F = detail::Plus, class Init = detail::NoInit>
  requires(!Output<F>)
[[nodiscard]] auto reduce(const Queue& queue, const In& in, F op = {}, const Init& init = {}) {
  static_assert(Input<In>, "segments have a result each: write up::reduce(q, segments, out)");
  if constexpr (Input<In> && detail::is_operator<F>()) {
    using A = detail::Total<In, detail::NoBuffer, F, Init>;
    detail::CellOutput<A> out(queue, detail::Primitive::reduce);
    detail::reduce_as<A>(queue, in, out, op, init);
    return out.release();
  }
}

/// Reduces into an output of one item, or of one for each segment. With `by_key` or `group_by`, it returns how many
/// there are as a Scalar.
template <detail::Foldable In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
auto reduce(const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  constexpr bool kHasBins = requires { in.indices; };
  static_assert(!kHasBins || detail::kHasSize<typename Out::Target>,
                "the output's size is the number of bins, and a sink has no size");
  if constexpr (detail::is_operator<F>()) {
    using A = detail::Total<detail::ItemsOf<In>, typename Out::Target, F, Init>;
    return detail::reduce_as<A>(queue, in, out, op, init);
  }
}

/// `out[i]` combines `init`, if given, and the items up to and including `in[i]`.
template <detail::Foldable In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void inclusive_scan(const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  detail::scan(queue, detail::Primitive::inclusive_scan, in, out, op, init);
}

/// `out[i]` combines `init`, if given, and the items before `in[i]`. `out[0]` is `init`, else the operator's identity.
/// Without segments, an output with one more item than the input also gets the total.
template <detail::Foldable In, Output Out, class F = detail::Plus, class Init = detail::NoInit>
void exclusive_scan(const Queue& queue, const In& in, const Out& out, F op = {}, const Init& init = {}) {
  detail::scan(queue, detail::Primitive::exclusive_scan, in, out, op, init);
}

UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX([[nodiscard]] auto, reduce, (queue, in), const Queue& queue, const auto& in)
UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(auto, reduce, (queue, in, out), const Queue& queue, const auto& in, const auto& out)
UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(void, inclusive_scan, (queue, in, out), const Queue& queue, const auto& in,
                                  const auto& out)
UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(void, exclusive_scan, (queue, in, out), const Queue& queue, const auto& in,
                                  const auto& out)

}  // namespace upsweep
