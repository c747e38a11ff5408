// A reduce of lines as a lazy input.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <upsweep/primitives.hpp>
#include <utility>

namespace upsweep {
namespace detail {

/// A number that no other call gives.
UPSWEEP_EXPORT std::uint64_t name_totals();
/// The number of lines. It is of no account if the cut does not fit, which the call refuses.
UPSWEEP_EXPORT std::size_t count_lines(const Cut& cut, std::size_t items);
/// Reads an item of the reduce's results, as a buffer would. A call works them out once for each name.
UPSWEEP_EXPORT void record_totals(const Call& reduce, const Cut& cut, std::uint64_t name, Format fields,
                                  Direction direction, Ref* item);

template <class In, class F, class Init>
class Totals : public Expression {
 public:
  using Item = Total<In, NoBuffer, F, Init>;
  static constexpr bool kIsInput = true;
  static_assert(!kIsCarry<Init>, "a Carry continues a whole array: it cannot go with segments, shards or ranks");

  Totals(Lined<In> lines, F op, Init init) : lines_(std::move(lines)), op_(std::move(op)), init_(std::move(init)) {}

  [[nodiscard]] std::size_t size() const { return count_lines(lines_.cut, lines_.items.size()); }

  [[nodiscard]] auto trace(Direction direction) const {
    if constexpr (kIsExactSum<F>) {
      return trace_with(plus, direction);
    } else {
      return trace_with(op_, direction);
    }
  }

 private:
  template <class Op>
  auto trace_with(Op& op, Direction direction) const {
    std::array<Member, kFieldCount<Item>> fields{};
    std::size_t next = 0;
    generate<Item>([&]<class T>(std::type_identity<T>) {
      fields[next++].type = type_of<T>();
      return Value<T>(Ref{});
    });
    const Folding<Item, In, Discard, Op, Init> folding{lines_.items, discard, op, init_};
    Call reduce = folding.call(Primitive::reduce);
    reduce.is_exact = kIsExactSum<F>;
    std::array<Ref, kFieldCount<Item>> item;
    record_totals(reduce, lines_.cut, name_, {fields.data(), kFieldCount<Item>, 0}, direction, item.data());
    return values_from<Item>(item.data());
  }

  Lined<In> lines_;
  mutable F op_;
  Init init_;
  std::uint64_t name_ = name_totals();  // copies share it
};

}  // namespace detail

/// What `reduce(q, lines, out, op, init)` would write, as an input: one item for each of `rows`, `columns` or `along`.
/// A map or reduce of rows that takes it through `per_row` is one kernel, which reads each row once.
template <Input In, class F = detail::Plus, class Init = detail::NoInit>
auto totals(detail::Lined<In> lines, F op = {}, Init init = {}) {
  if constexpr (detail::is_operator<F>())
    return detail::Totals<In, F, Init>(std::move(lines), std::move(op), std::move(init));
}

UPSWEEP_DETAIL_TAKE_FMIN_AND_FMAX(auto, totals, (lines), const auto& lines)

}  // namespace upsweep
