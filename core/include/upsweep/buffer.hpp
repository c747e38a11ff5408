#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <upsweep/detail/format.hpp>
#include <upsweep/detail/items.hpp>
#include <upsweep/detail/recorder.hpp>
#include <upsweep/value.hpp>
#include <utility>

namespace upsweep {
namespace detail {

UPSWEEP_EXPORT View slice(const View& view, std::size_t item_bytes, std::size_t offset, std::size_t count);

template <Single I>
Ref record_index(const I& index) {
  static_assert(std::is_integral_v<Item<I>>, "an index is an integer: convert it with up::cast<T>");
  return record_as<Item<I>>(index);
}

/// Records `item` as what a buffer of T holds.
template <class T, class X>
auto record_item(const X& item) {
  constexpr bool kFits = Record<T> || !Divisible<Item<X>>;
  static_assert(kFits,
                "a tuple or struct cannot be stored in a buffer of numbers: write to up::zip(a, b, ...), or store each "
                "field in a buffer of its own");
  if constexpr (kFits) {
    return record_fields<T>(item);
  } else {
    return std::array<Ref, 1>{};
  }
}

/// Records `body()` to run only where the condition holds.
template <Single C, class Body>
void when(const C& condition, const Body& body) {
  record_when(record_as<bool>(condition));
  record_body(body);
}

}  // namespace detail

/// A shared handle to items in one device's memory. Copies and slices name the same memory.
template <class T>
class Buffer : public Expression {
  static_assert(detail::kIsStorable<T>,
                "a buffer holds numbers, a std::complex of float or double, an enum class, a std::array, or a struct "
                "that is registered with UPSWEEP_STRUCT(Name, fields...)");

 public:
  using Item = T;
  using Target = T;
  static constexpr bool kIsInput = true;
  static constexpr bool kIsOutput = true;

  /// An empty buffer, which any queue accepts.
  Buffer() = default;
  explicit Buffer(detail::View view) : view_(std::move(view)) {}
  Buffer(const Buffer&) = default;
  Buffer(Buffer&& other) noexcept : view_(std::exchange(other.view_, {})) {}
  Buffer& operator=(const Buffer&) = default;
  Buffer& operator=(Buffer&& other) noexcept {
    view_ = std::exchange(other.view_, {});
    return *this;
  }
  ~Buffer() = default;

  [[nodiscard]] std::size_t size() const { return view_.count; }
  [[nodiscard]] bool empty() const { return view_.count == 0; }

  /// The `count` items from `offset` on. Throws `out_of_range` if they do not all exist.
  [[nodiscard]] Buffer slice(std::size_t offset, std::size_t count) const {
    return Buffer(detail::slice(view_, sizeof(T), offset, count));
  }

  /// Reads an item inside a lambda. An index out of range gives 0, and `out_of_range` if that value is used.
  /// The result is const so that `buffer[i] = v`, which would store nothing, does not compile: use `up::store`.
  template <detail::Single I>
  const ValueOf<T> operator[](const I& index) const {  // NOLINT(readability-const-return-type)
    return gather(detail::record_index(index), nullptr);
  }

  /// Reads an item inside a lambda, or gives `fallback`, with no error, if the index is out of range.
  template <detail::Single I, class X>
  [[nodiscard]] auto at_or(const I& index, const X& fallback) const {
    const auto otherwise = detail::record_fields<T>(fallback);
    return gather(detail::record_index(index), otherwise.data());
  }

  [[nodiscard]] const detail::View& view() const { return view_; }

  [[nodiscard]] auto trace(detail::Direction direction) const {
    std::array<detail::Ref, detail::kFieldCount<T>> item;
    detail::record_read(view_, detail::kFormat<T>, direction, item.data());
    return detail::values_from<T>(item.data());
  }

  template <class X>
  void receive(const X& item, detail::Direction direction) const {
    detail::record_write(view_, detail::kFormat<T>, detail::record_item<T>(item).data(), direction);
  }

 private:
  auto gather(detail::Ref index, const detail::Ref* fallback) const {
    std::array<detail::Ref, detail::kFieldCount<T>> item;
    detail::record_gather(view_, detail::kFormat<T>, index, fallback, item.data());
    return detail::values_from<T>(item.data());
  }

  detail::View view_;
};

/// Writes an item, from the function of `for_each`, `map` or `sink`. An index out of range touches no memory, and the
/// queue's next wait throws `out_of_range`.
template <class T, detail::Single I, class X>
void store(const Buffer<T>& buffer, const I& index, const X& value) {
  const detail::Ref position = detail::record_index(index);
  detail::record_scatter(buffer.view(), detail::kFormat<T>, position, detail::record_item<T>(value).data());
}

/// Writes an item where `mask` holds. Elsewhere the index is not checked, nor are reads that only this store uses.
template <class T, detail::Single I, class X, detail::Single M>
void store(const Buffer<T>& buffer, const I& index, const X& value, const M& mask) {
  detail::when(mask, [&] { store(buffer, index, value); });
}

}  // namespace upsweep
