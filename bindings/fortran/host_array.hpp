// A Fortran array of any rank and strides, as the module describes it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <vector>

#include "c/boundary.hpp"

namespace upsweep::fortran {

/// `c_array` in the module has the same layout. Fortran 2008 cannot give a stride, but can give an item's address.
struct HostArray {
  upsweep_type type;  ///< 0 for an array that is absent.
  std::array<std::size_t, 3> extents;
  std::byte* first;
  std::array<std::byte*, 3> ends;  ///< Along each dimension, the last item in line with the first.

  [[nodiscard]] bool is_present() const { return type != 0; }
  [[nodiscard]] std::size_t size() const { return extents[0] * extents[1] * extents[2]; }
  /// In bytes.
  [[nodiscard]] std::ptrdiff_t stride(std::size_t dimension) const {
    return extents[dimension] < 2 ? 0 : (ends[dimension] - first) / static_cast<std::ptrdiff_t>(extents[dimension] - 1);
  }
};

/// An array's items end to end, in array element order. Only those of an array with gaps are a copy.
class Packed {
 public:
  Packed(const HostArray& array, bool is_input) : array_(array), type_(c::item_type(array.type)) {
    if (is_contiguous()) return;
    copy_.resize(size() * type_.bytes());
    if (is_input) visit(size(), [](auto* own, auto* packed, auto bytes) { std::memcpy(packed, own, bytes); });
  }

  [[nodiscard]] const dynamic::ItemType& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return array_.size(); }
  [[nodiscard]] std::byte* items() { return copy_.empty() ? array_.first : copy_.data(); }

  /// Gives the array its first `count` items, if they were written to a copy.
  void unpack(std::size_t count) {
    if (!copy_.empty()) visit(count, [](auto* own, auto* packed, auto bytes) { std::memcpy(own, packed, bytes); });
  }

 private:
  [[nodiscard]] bool is_contiguous() const {
    std::size_t bytes = type_.bytes();
    for (std::size_t d = 0; d < array_.extents.size() && size() != 0; bytes *= array_.extents[d++]) {
      if (array_.extents[d] > 1 && array_.stride(d) != static_cast<std::ptrdiff_t>(bytes)) return false;
    }
    return true;
  }

  /// Calls `move(own, packed, bytes)` for each of the first `count` items.
  template <class Move>
  void visit(std::size_t count, const Move& move) {
    const std::size_t length = array_.extents[0];
    const std::size_t height = array_.extents[1];
    const std::array strides{array_.stride(0), array_.stride(1), array_.stride(2)};
    const auto along = [&](std::size_t d, std::size_t index) {
      return static_cast<std::ptrdiff_t>(index) * strides[d];
    };
    for (std::size_t line = 0, done = 0; done < count; ++line, done += length) {
      std::byte* const start = array_.first + along(1, line % height) + along(2, line / height);
      ir::with_type(type_.stored.type, [&, items = std::min(length, count - done)]<class T>(T) {
        for (std::size_t i = 0; i < items; ++i) move(start + along(0, i), &copy_[(done + i) * sizeof(T)], sizeof(T));
      });
    }
  }

  const HostArray& array_;
  const dynamic::ItemType& type_;
  std::vector<std::byte> copy_;
};

}  // namespace upsweep::fortran
