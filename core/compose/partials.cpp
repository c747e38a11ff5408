#include "compose/partials.hpp"

#include <array>
#include <tuple>

#include "compose/cell_code.hpp"
#include "compose/exact_sum.hpp"

namespace upsweep::detail {
namespace {

using U32 = Value<std::uint32_t>;

constexpr auto kDigitBits = constant<LimbSum::kDigitBits>;

std::vector<Type> checked_fields(const Steps& steps, const Call& call) {
  check_sizes(steps.queue(), call, 1);
  return Survey(steps, call, nullptr, false).fields;
}

}  // namespace

Partials::Partials(const Steps& steps, std::span<const Type> fields, std::span<const Op> ops, std::size_t results)
    : results_(results) {
  steps.as_part_of_call([&] {
    format_ = TableFormat(std::array{Type::u64});
    for (std::size_t f = 0; f < fields.size(); ++f) {
      const Field& field = fields_.emplace_back(Field{fields[f], ops.empty() ? Op::add : ops[f], joins_.size()});
      joins_.insert(joins_.end(), field.has_digits() ? LimbSum::of_digits(field.type).limbs() : 1,
                    CellCode(field.op).op());
    }
    const std::size_t count = joins_.size() * results;
    const std::size_t bytes = count * sizeof(std::uint64_t);
    // A cell passes a delayed error on to the Scalars that come of it.
    if (results == 1) words_ = steps.queue().cell(bytes);
    if (results > 1) words_.storage = steps.queue().allocate(bytes);
    words_.count = count;
  });
}

Index Partials::place(Trace& trace, const Field& field, Index plane) const {
  return (plane + field.first_plane) * results_ + Index(trace.own_index());
}

Partials::Word Partials::plus_earlier(Trace& trace, Index place, const Word& word) const {
  return earlier_.storage ? word + as_index(trace, format_.read(trace, earlier_, place)) : word;
}

void Partials::write(Trace& trace, Index place, const Word& word) const {
  trace.allow_stores(true);
  format_.write(trace, words_, place, std::array{word.ref()});
  trace.allow_stores(false);
}

Partials::Signed Partials::write_digit(Trace& trace, const Field& field, Index digit, const Signed& sum) const {
  const Index at = place(trace, field, digit);
  const Signed whole(plus_earlier(trace, at, Word(sum)));
  const Signed low = Value<std::int32_t>(whole);
  write(trace, at, Word(low));
  return (whole - low) >> kDigitBits;
}

void Partials::write_specials(Trace& trace, const Field& field,
                              const InlineFunction<Value<bool>(std::uint32_t)>& has) const {
  for (std::uint32_t special = 0; special < LimbSum::kSpecialLimbs; ++special) {
    const Index at = place(trace, field, LimbSum::of_digits(field.type).finite_limbs() + special);
    write(trace, at, plus_earlier(trace, at, Word(has(special))));
  }
}

// Each limb falls into the digit at hand and what lies above. No limb is as wide as a digit, so it ends at most one.
Ref Partials::keep(Trace& trace, std::size_t f, const LimbSum& sum, const LimbSum::Reader& read) const {
  const Field& field = fields_[f];
  const U32 digits = LimbSum::of_digits(field.type).finite_limbs();
  const U32 width = sum.width();
  const auto goes_on = [&](U32 limb, const auto&... /*sums*/) { return limb * width < digits * kDigitBits; };
  const auto add_limb = [&](U32 limb, const Signed& low, const Signed& high) {
    const Signed own = select(limb < sum.finite_limbs(), Signed(read(limb)), constant<0>);
    const U32 shift = limb * width % kDigitBits;
    const Signed above = own >> (kDigitBits - shift);
    using Sums = std::tuple<Signed, Signed>;
    const Sums sums(low + ((own - (above << (kDigitBits - shift))) << shift), high + above);
    const auto end_digit = [&] {
      const Signed carry = write_digit(trace, field, limb * width / kDigitBits, std::get<0>(sums));
      return Sums(std::get<1>(sums) + carry, constant<0>);
    };
    Variable<std::tuple<std::int64_t, std::int64_t>> next(sums);
    when(shift + width >= kDigitBits, [&] { next.assign(end_digit()); });
    return std::tuple_cat(std::tuple(limb + constant<1U>), next.value());
  };
  loop(std::tuple(U32(constant<0U>), Signed(constant<0>), Signed(constant<0>)), goes_on, add_limb);
  write_specials(trace, field,
                 [&](std::uint32_t special) { return read(sum.finite_limbs() + special) != constant<0U>; });
  return trace.constant(field.type, 0);
}

// The sum is in two's complement, with room to spare, so the last carry is dropped.
Ref Partials::keep(Trace& trace, std::size_t f, std::span<const Ref> long_sum) const {
  const Field& field = fields_[f];
  Signed carry = constant<0>;
  for (std::size_t digit = 0; digit < 2 * (long_sum.size() - 1); ++digit) {
    const Word word(long_sum[digit / 2]);
    const U32 half(digit % 2 == 0 ? word : word >> kDigitBits);
    carry = write_digit(trace, field, Index(trace.constant(Type::u64, digit)), carry + Signed(half));
  }
  write_specials(trace, field, [&](std::uint32_t special) { return LongSum::has_special(long_sum, special); });
  return trace.constant(field.type, 0);
}

Fold Partials::filling(const Fold& fold, bool are_first) const {
  Fold part = fold;
  part.partials = this;
  if (!are_first) part.init = {};
  part.store = [this](Trace& trace, std::span<const Ref> result) {
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      if (fields_[f].has_digits()) continue;
      const Index at = place(trace, fields_[f], constant<0U>);
      write(trace, at, plus_earlier(trace, at, Word(CellCode(fields_[f].op).encoded(trace, result[f], Type::u64))));
    }
  };
  return part;
}

void Partials::add_results(Steps& steps, const Storer& store) const {
  steps.add({ir::Kind::map, results_, results_}, [&](Trace& trace) {
    trace.begin(Stage::store);
    Refs result(trace.memory());
    for (const Field& field : fields_) {
      const auto read = [&](U32 plane) {
        return as_index(trace, format_.read(trace, words_, place(trace, field, plane)));
      };
      result.push_back(field.has_digits() ? LimbSum::of_digits(field.type).rounded(read)
                                          : CellCode(field.op).decoded(trace, read(constant<0U>).ref(), field.type));
    }
    store(trace, result);
  });
}

PartialSum::PartialSum(const Steps& steps, const Call& call) : PartialSum(steps, call, checked_fields(steps, call)) {}

void PartialSum::add_filling(Steps& steps, bool is_first) const {
  add_exact_sum(steps, filling(Fold::of(call_), is_first), {1, call_.inputs}, types_, false);
}

}  // namespace upsweep::detail
