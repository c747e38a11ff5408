// Which items of a buffer a strided view touches, and whether two such views share any.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace upsweep::detail {

struct Axis {
  std::int64_t extent;
  std::int64_t stride;

  friend bool operator==(const Axis&, const Axis&) = default;
};

/// Item (i, j, ...) is at `offset + i * axes[0].stride + j * axes[1].stride + ...`.
struct Footprint {
  std::span<const Axis> axes;  ///< As few as will do.
  std::int64_t offset = 0;
  /// Which of those is the kernel's item 0, if its items take them in row-major order.
  std::optional<std::size_t> first;
  /// Of a view of this one, if strides cannot describe the two together. Only some of the items may then be touched,
  /// and `first` is that view's.
  const Footprint* picked_by = nullptr;
};

/// Either may be null.
bool are_equal(const Footprint* a, const Footprint* b);

/// The bytes that one use of a buffer touches.
struct Places {
  std::size_t begin;
  std::size_t item_bytes;
  std::size_t count;
  const Footprint* footprint;  ///< Null for all the items.
};

// These two are exact, but for strides so tangled that the search is given up. They then say yes.
bool may_meet(const Places& a, const Places& b);
bool may_repeat(std::span<const Axis> axes);

/// Whether both are strided, and each item of a kernel has the same place in them.
bool are_in_step(const Places& a, const Places& b);

}  // namespace upsweep::detail
