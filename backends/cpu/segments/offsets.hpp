#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/interpreter/frame.hpp"
#include "cpu/kernel.hpp"
#include "cpu/trees/plan.hpp"

namespace upsweep::cpu {

/// One thread's way to what `offset` says of segments.
class Offsets {
 public:
  /// An array of each. `indices` is null where they are the places.
  struct Some {
    const std::uint64_t* places;
    const std::uint64_t* lengths;
    const std::uint64_t* indices;
  };

  Offsets(const Kernel& kernel, const Context& context, Arena& arena, std::size_t capacity)
      : frame_(kernel.offset, context.native.offset, context, arena, capacity),
        has_indices_(kernel.offset.results.size() == 3) {}

  /// They stay valid until the next call.
  Some read(std::uint64_t first, std::size_t count) {
    frame_.run(first, count);
    return {result(0), result(1), has_indices_ ? result(2) : nullptr};
  }

 private:
  [[nodiscard]] const std::uint64_t* result(std::size_t which) const {
    return reinterpret_cast<const std::uint64_t*>(frame_.result(which));
  }

  Frame frame_;
  bool has_indices_;
};

/// A segment as a bundle of one line. An exclusive scan has no use for its last item.
inline Piece line_of(const Kernel& kernel, std::uint64_t segment, std::uint64_t index, std::uint64_t length) {
  return {segment, 1, 0, index, length - (ir::is_exclusive(kernel.kind) ? 1 : 0), length};
}

}  // namespace upsweep::cpu
