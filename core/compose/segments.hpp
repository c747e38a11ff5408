// A reduce or scan of ragged segments, each with a tree of its own.
#pragma once

#include <cstddef>
#include <optional>

#include "compose/fold.hpp"
#include "compose/stash.hpp"

namespace upsweep::detail {

/// Of one segment, as ir::Program::offset gives them.
struct Bounds {
  Index place;
  Index length;
  std::optional<Index> first = {};
};

struct Segmentation {
  std::size_t items;
  std::size_t count;
  InlineFunction<Bounds(Trace&, Index segment)> bounds;
  bool has_empties = true;
  const View* found = nullptr;  ///< How many there really are, where only the device knows.
};

/// Between offsets of the library's own, which need no check.
inline Bounds bounds_between(Trace& trace, const Stash& offsets, Index segment) {
  const Index start = as_index(trace, offsets.at(trace, segment));
  return {start, as_index(trace, offsets.at(trace, segment + constant<1U>)) - start};
}

/// The fold's output has `outputs` items.
void add_segmented(Steps& steps, const Segmentation& segments, std::size_t outputs, const Fold& fold);

}  // namespace upsweep::detail
