#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <upsweep/detail/items.hpp>
#include <upsweep/detail/recorder.hpp>
#include <utility>

namespace upsweep {
namespace detail {

/// The memory of a Scalar, eight bytes a field, and the queue that fills it.
struct Cell {
  std::shared_ptr<QueueState> queue;
  View view;

  [[nodiscard]] View field(std::size_t index) const { return {view.storage, view.offset + 8 * index, 1}; }
};

UPSWEEP_EXPORT Cell allocate_cell(const std::shared_ptr<QueueState>& queue, Primitive primitive, std::size_t fields);
UPSWEEP_EXPORT void read_cell(const Cell& cell, std::uint64_t* fields, std::size_t count);

}  // namespace detail

/// An immutable result that stays on the device: a number or a tuple. It works as a value in expressions and lambdas,
/// and as `init`, without waiting.
template <class T>
class Scalar : public Expression {
 public:
  using Item = T;
  static constexpr bool kIsUniform = true;

  /// Holds nothing until a result is assigned to it.
  Scalar() = default;
  explicit Scalar(detail::Cell cell) : cell_(std::move(cell)) {}

  /// Exists only to explain itself.
  template <Element Other>
    requires Element<T>
  Scalar(const Scalar<Other>& /*other*/) {
    static_assert(detail::kNever<Other>,
                  "this Scalar is of another type, as a sum or product of integers has 64 bits: declare it `auto`, or "
                  "convert it with up::evaluate(q, up::cast<T>(scalar))");
  }

  /// Waits for the queue that computes the result, and returns it. One that came of a bad read throws every time.
  [[nodiscard]] T get() const {
    std::array<std::uint64_t, detail::kFieldCount<T>> fields{};
    detail::read_cell(cell_, fields.data(), fields.size());
    std::size_t next = 0;
    return detail::generate<T>([&]<class F>(std::type_identity<F>) { return detail::from_bits<F>(fields[next++]); });
  }

  /// The result inside a lambda, as Values. Only a tuple needs this: `auto [low, high] = bounds.value();`.
  [[nodiscard]] auto value() const { return trace(); }

  [[nodiscard]] const detail::Cell& cell() const { return cell_; }

  [[nodiscard]] auto trace(detail::Direction /*direction*/ = {}) const {
    std::size_t next = 0;
    return detail::generate<T>([&]<class F>(std::type_identity<F>) {
      return Value<F>(detail::record_scalar(cell_.field(next++), detail::type_of<F>()));
    });
  }

 private:
  detail::Cell cell_;
};

}  // namespace upsweep
