// Map, reduce and scan of Lambdas into Arrays. These settle the types as the templates of <upsweep/primitives.hpp> do,
// and go on through calls.hpp.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <upsweep/queue.hpp>

#include "dynamic/lambda.hpp"

namespace upsweep::dynamic {

/// A reduce or a scan.
struct Fold {
  detail::Primitive primitive;
  const Lambda& items;
  /// The operator, with two parameters of that type. The accumulator's type may depend on what it makes of the items'.
  std::function<Lambda(Type)> op;
  std::optional<Lambda> init = {};
  std::optional<std::size_t> row_length = {};
};

void map(const Queue& queue, const Lambda& items, const Array& out);
void fold(const Queue& queue, const Fold& request, const Array& out);

// Offsets and indices are integers. These take no `row_length`.
void fold_by_offsets(const Queue& queue, const Fold& request, const Lambda& offsets, const Array& out);
void reduce_by_index(const Queue& queue, const Fold& request, const Lambda& indices, const Array& out);
/// `keys_out` may be null. `groups` is a u64, which gets their number.
void reduce_groups(const Queue& queue, const Fold& request, const Lambda& keys, const Array* keys_out, const Array& out,
                   const detail::View& groups);
void histogram(const Queue& queue, const Lambda& indices, const Array& counts);

}  // namespace upsweep::dynamic
