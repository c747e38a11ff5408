#include "dynamic/formula.hpp"

#include <algorithm>
#include <array>
#include <upsweep/buffer.hpp>
#include <utility>

namespace upsweep::dynamic {

using detail::Direction;

// Host numbers become the kernel's arguments, so a new one compiles nothing.
Ref Formula::Playback::operator[](Term term) const {
  return term.is_known ? detail::record_argument(term.number(), term.type) : done[term.payload];
}

Term Formula::add(Type type, Step step, detail::Sketch sketch) {
  steps_.push_back(std::move(step));
  return {type, false, steps_.size() - 1, sketch};
}

Term Formula::parameter(Type type, detail::Sketch::Side side) {
  return add(type, [](const Playback&) { return detail::record_parameter(); }, {0, side});
}

Term Formula::index() {
  const auto step = [](const Playback& play) { return detail::record_input_index(play.count, Direction::forward); };
  return cast(add(Type::u64, step), Type::i64);
}

Term Formula::stream(const Array& array) {
  streamed_ = &array;
  return add(array.type->value_type(), [&array](const Playback&) { return array.type->unpack(array.record_read()); });
}

Term Formula::scalar(const Array& array, std::size_t index) {
  return add(array.type->value_type(), [&array, index](const Playback&) {
    const detail::View item = detail::slice(array.view, array.type->bytes(), index, 1);
    return array.type->unpack(detail::record_scalar(item, array.type->stored.type));
  });
}

Term Formula::gather(const Array& array, Term index) {
  return add(array.type->value_type(), [&array, index](const Playback& play) {
    Ref item;
    detail::record_gather(array.view, array.type->format(), play[index], nullptr, &item);
    return array.type->unpack(item);
  });
}

Term Formula::cast(Term value, Type type) {
  if (value.type == type) return value;
  if (value.is_known) return Term::of({type, detail::compute_cast(value.number(), type)});
  return add(
      type, [value, type](const Playback& play) { return detail::record_cast(play[value], type); },
      detail::sketch_cast(value.sketch, value.type, type));
}

Term Formula::convert(Term value, const ItemType& type) {
  if (type.packing == Packing::none) return cast(value, type.stored.type);
  if (value.is_known) return Term::of(type.unpack(type.pack(value.number())));
  return add(type.value_type(), [value, &type](const Playback& play) { return type.unpack(type.pack(play[value])); });
}

template <class Compute, class Record>
Term Formula::combine(Type result, std::vector<Term> operands, Compute compute, Record record) {
  if (std::ranges::all_of(operands, &Term::is_known)) {
    std::array<Number, 3> numbers{};
    std::ranges::transform(operands, numbers.begin(), &Term::number);
    return Term::of({result, compute(numbers.data())});
  }
  return add(result, [operands = std::move(operands), record](const Playback& play) {
    std::array<Ref, 3> refs;
    for (std::size_t i = 0; i < operands.size(); ++i) refs[i] = play[operands[i]];
    return record(refs.data());
  });
}

Term Formula::apply(Op op, Rule rule, std::span<const Term> operands) {
  const Type working = working_type(rule, operands);
  const auto has_sign = [](const Term& operand) { return ir::is_signed(operand.type); };
  const bool is_mixed = detail::mixes_signs(op, working, std::ranges::any_of(operands, has_sign));
  Type result = detail::signature_of(op).result == detail::Result::boolean ? Type::boolean : working;
  if (is_mixed) result = detail::mixed_result(op, working, has_sign(operands[0]));

  std::vector<Term> converted;
  for (const Term& operand : operands) {
    converted.push_back(
        cast(operand, is_mixed ? detail::integer_type(ir::size_of(working), has_sign(operand)) : working));
  }
  const detail::Sketch sketch = detail::sketch_operation(op, converted.front().sketch, converted.back().sketch);
  Term term = combine(
      result, std::move(converted),
      [=](const Number* numbers) { return detail::compute_operation(op, working, numbers); },
      [=](const Ref* refs) { return detail::record_operation(op, result, refs); });
  term.sketch = sketch;
  return term;
}

Term Formula::apply(detail::Maths function, std::span<const Term> operands) {
  const Type type = working_type(Rule::floating, operands);
  std::vector<Term> converted;
  for (const Term& operand : operands) converted.push_back(cast(operand, type));
  Term term = combine(
      type, std::move(converted), [=](const Number* numbers) { return detail::compute_maths(function, type, numbers); },
      [=](const Ref* refs) { return detail::record_maths(function, type, refs); });
  if (function == detail::Maths::logaddexp)
    term.sketch = detail::sketch_logaddexp(operands[0].sketch, operands[1].sketch);
  return term;
}

Term Formula::select(Term condition, Term a, Term b) {
  const Type type = working_type(Rule::common, std::array{a, b});
  const std::array terms{cast(a, type), cast(b, type), cast(condition, Type::boolean)};
  if (std::ranges::all_of(terms, &Term::is_known)) return terms[terms[2].payload != 0 ? 0 : 1];
  return add(type, [terms, type](const Playback& play) {
    const std::array refs{play[terms[0]], play[terms[1]], play[terms[2]]};
    return detail::record_operation(Op::select, type, refs.data());
  });
}

Ref Formula::record(Term result, std::size_t count) const {
  Playback play{count, {}};
  play.done.reserve(steps_.size());
  for (const Step& step : steps_) play.done.push_back(step(play));
  return play[result];
}

}  // namespace upsweep::dynamic
