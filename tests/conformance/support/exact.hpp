// Outputs of calls that only move items, and so must keep every bit of them.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "sort_data.hpp"

namespace conformance {

template <class T>
Bytes bytes_of(const std::vector<T>& items) {
  if constexpr (std::is_same_v<T, bool>) {
    return {items.begin(), items.end()};
  } else {
    const auto* first = reinterpret_cast<const U8*>(items.data());
    return {first, first + items.size() * sizeof(T)};
  }
}

/// The part of Exact that is compiled once.
class ExactBytes {
 protected:
  ExactBytes(std::size_t item_bytes, std::size_t count, std::size_t shift);

  /// The items at these places.
  [[nodiscard]] Bytes gathered(const Bytes& items, const Sizes& sources) const;
  /// Sentinels, with the items in their place if there are any.
  [[nodiscard]] Bytes framed(const Bytes& items) const;
  [[nodiscard]] testing::AssertionResult compare(const Bytes& got, const Bytes& items) const;

  [[nodiscard]] std::size_t start() const { return start_; }
  [[nodiscard]] std::size_t whole_count() const;

 private:
  std::size_t item_bytes_;
  std::size_t start_;
  std::size_t count_;
};

/// Like Guarded, but for any item, and it tells one NaN from another.
template <class T>
class Exact : ExactBytes {
 public:
  Exact(const up::Queue& q, std::size_t count, std::size_t shift = 0) : Exact(q, count, shift, {}) {}

  static Exact copy_of(const up::Queue& q, const std::vector<T>& items, std::size_t shift = 0) {
    return {q, items.size(), shift, bytes_of(items)};
  }

  [[nodiscard]] const up::Buffer<T>& buffer() const { return buffer_; }

  [[nodiscard]] testing::AssertionResult holds(const std::vector<T>& want) const {
    return compare(download(), bytes_of(want));
  }

  /// Whether its item i is `items[sources[i]]`.
  [[nodiscard]] testing::AssertionResult holds(const std::vector<T>& items, const Sizes& sources) const {
    return compare(download(), gathered(bytes_of(items), sources));
  }

 private:
  Exact(const up::Queue& q, std::size_t count, std::size_t shift, const Bytes& items)
      : ExactBytes(sizeof(T), count, shift),
        queue_(q),
        whole_(q.allocate<T>(whole_count())),
        buffer_(whole_.slice(start(), count)) {
    Bytes bytes = framed(items);
    q.write(whole_, as_items(bytes));
  }

  static std::span<T> as_items(Bytes& bytes) { return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)}; }

  [[nodiscard]] Bytes download() const {
    Bytes bytes(whole_.size() * sizeof(T));
    queue_.read(whole_, as_items(bytes));
    return bytes;
  }

  up::Queue queue_;
  up::Buffer<T> whole_;
  up::Buffer<T> buffer_;
};

}  // namespace conformance
