// Lazy inputs that see a flat array as segments between offsets. Each item costs a binary search of the offsets.
#pragma once

#include <cstddef>
#include <type_traits>
#include <upsweep/views.hpp>
#include <utility>

namespace upsweep {
namespace detail {

/// Offsets, as a lazy input reads them.
struct LazyOffsets {
  std::size_t count;
  Ref (*load)(const void* context);  ///< Records a read of the one at hand, as a u64.
  const void* context;
};

/// The segment that holds item `index` of `items`. Between them, the items check every offset. Throws unless there is
/// one more offset than there are `segments`.
UPSWEEP_EXPORT Ref record_segment_of(const LazyOffsets& offsets, Ref index, std::size_t items, std::size_t segments);

template <class Values, class Offsets>
class Spreading : public Expression {
 public:
  static_assert(std::is_integral_v<InputItem<Offsets>>, "offsets are integers");

  using Item = InputItem<Values>;
  static constexpr bool kIsInput = true;

  Spreading(Values values, Offsets offsets, std::size_t count)
      : values_(std::move(values)), offsets_(std::move(offsets)), count_(count) {}

  [[nodiscard]] std::size_t size() const { return count_; }

  [[nodiscard]] auto trace(Direction direction) const {
    const auto load = [](const void* context) {
      return record_as<std::size_t>(static_cast<const Offsets*>(context)->trace(Direction::forward));
    };
    const Ref index = record_input_index(count_, direction);
    record_visit(record_segment_of({offsets_.size(), load, &offsets_}, index, count_, values_.size()), values_.size());
    auto item = values_.trace(Direction::forward);
    record_return();
    return item;
  }

 private:
  Values values_;
  Offsets offsets_;
  std::size_t count_;
};

}  // namespace detail

/// The `count` items in which each of segment s is `values[s]`, as in `x - per_segment(maxima, offsets, x.size())`. The
/// offsets are as for `by_offsets`.
template <Input Values, Input Offsets>
auto per_segment(Values values, Offsets offsets, std::size_t count) {
  return detail::Spreading<Values, Offsets>(std::move(values), std::move(offsets), count);
}

/// The segment of each of `count` items.
template <Element T = std::size_t, Input Offsets>
auto segment_index(Offsets offsets, std::size_t count) {
  const std::size_t segments = offsets.size() - 1;
  return per_segment(iota<T>(segments), std::move(offsets), count);
}

}  // namespace upsweep
