// The results of an exact reduce of only some of the items. Those of other items, on any device, join them word by word
// and in any order. A Carry, shards and ranks pass them around.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "compose/fold.hpp"
#include "compose/long_sum.hpp"
#include "compose/summary.hpp"

namespace upsweep::detail {

/// Planes of u64 words, each with one for every result. A field takes one plane, in its CellCode. A floating sum takes
/// the planes of `LimbSum::of_digits`. Its digits have signs, so those above a small sum are 0 whatever its own sign.
class Partials {
 public:
  /// A floating field's `add` is an exact sum. With no `ops`, every field is added.
  Partials(const Steps& steps, std::span<const Type> fields, std::span<const Op> ops, std::size_t results);

  [[nodiscard]] const View& words() const { return words_; }
  [[nodiscard]] std::size_t results() const { return results_; }
  /// For each plane, what joins its words. Up to 2^31 Partials may be joined.
  [[nodiscard]] std::span<const Op> joins() const { return joins_; }

  /// Has `filling` add in those of earlier items, any number of times over. It is only for sums.
  void follow(const View& earlier) { earlier_ = earlier; }

  /// The fold with its results going here. Only the first items of all take the init.
  [[nodiscard]] Fold filling(const Fold& fold, bool are_first) const;
  /// These record the store of a floating sum of the result at hand, and return a number to stand in for it.
  Ref keep(Trace& trace, std::size_t field, const LimbSum& sum, const LimbSum::Reader& read) const;
  Ref keep(Trace& trace, std::size_t field, std::span<const Ref> long_sum) const;

  /// Adds the step that rounds the results and stores them.
  void add_results(Steps& steps, const Storer& store) const;

 private:
  using Word = Value<std::uint64_t>;
  using Signed = Value<std::int64_t>;

  struct Field {
    Type type;
    Op op;
    std::size_t first_plane;

    [[nodiscard]] bool has_digits() const { return is_float(type) && op == Op::add; }
  };

  [[nodiscard]] Index place(Trace& trace, const Field& field, Index plane) const;
  Word plus_earlier(Trace& trace, Index place, const Word& word) const;
  void write(Trace& trace, Index place, const Word& word) const;
  /// Returns the carry.
  Signed write_digit(Trace& trace, const Field& field, Index digit, const Signed& sum) const;
  void write_specials(Trace& trace, const Field& field, const InlineFunction<Value<bool>(std::uint32_t)>& has) const;

  std::vector<Field> fields_;
  std::vector<Op> joins_;
  std::size_t results_;
  TableFormat format_;
  View words_;
  View earlier_;
};

/// The exact sum of one stretch of a longer array.
class PartialSum : public Partials {
 public:
  /// Checks the call, which must outlive this.
  PartialSum(const Steps& steps, const Call& call);

  void add_filling(Steps& steps, bool is_first) const;
  void add_result(Steps& steps) const { add_results(steps, storer_of(call_)); }

 private:
  PartialSum(const Steps& steps, const Call& call, std::vector<Type> fields)
      : Partials(steps, fields, {}, 1), call_(call), types_(std::move(fields)) {}

  const Call& call_;
  std::vector<Type> types_;
};

}  // namespace upsweep::detail
