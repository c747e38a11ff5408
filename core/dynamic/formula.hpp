// An expression whose names and types are settled, as a list of steps that each call the recorder. A fold needs the
// types before its trace begins, so a binding cannot record as it builds.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <upsweep/maths.hpp>
#include <vector>

#include "dynamic/array.hpp"
#include "dynamic/promotion.hpp"

namespace upsweep::dynamic {

/// Builds steps, and plays them into the current trace. Arithmetic on host numbers alone is done at once, as in C++.
/// The Arrays that it is given must outlive it.
class Formula {
 public:
  /// An operator's operand. The left one comes first.
  Term parameter(Type type, detail::Sketch::Side side);
  /// The item's position, as an int64.
  Term index();
  /// The array's item at that position.
  Term stream(const Array& array);
  /// One item, the same at every position. It must exist.
  Term scalar(const Array& array, std::size_t index);
  Term gather(const Array& array, Term index);

  Term cast(Term value, Type type);
  /// Rounds to an item of that type. A 16-bit float then becomes a float again.
  Term convert(Term value, const ItemType& type);
  Term apply(Op op, Rule rule, std::span<const Term> operands);
  Term apply(detail::Maths function, std::span<const Term> operands);
  Term select(Term condition, Term a, Term b);

  /// The array, if the formula is only a `stream` of that and `result` is its item. Otherwise null.
  [[nodiscard]] const Array* lone_array(Term result) const {
    return steps_.size() == 1 && !result.is_known ? streamed_ : nullptr;
  }

  /// Records every step, for an input of `count` items, and gives what `result` then is.
  [[nodiscard]] Ref record(Term result, std::size_t count) const;

 private:
  struct Playback {
    std::size_t count;
    std::vector<Ref> done;

    [[nodiscard]] Ref operator[](Term term) const;
  };
  using Step = std::function<Ref(const Playback&)>;

  Term add(Type type, Step step, detail::Sketch sketch = {});

  /// The operands have been converted.
  template <class Compute, class Record>
  Term combine(Type result, std::vector<Term> operands, Compute compute, Record record);

  std::vector<Step> steps_;
  const Array* streamed_ = nullptr;
};

}  // namespace upsweep::dynamic
