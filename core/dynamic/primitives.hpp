// Map, reduce and scan, for types that are chosen as the program runs. These do what the templates of
// <upsweep/primitives.hpp> do, and record the same tapes.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <upsweep/queue.hpp>

#include "dynamic/formula.hpp"

namespace upsweep::dynamic {

/// One of a call's functions, which a C++ program would write as a lambda.
struct Lambda {
  Formula formula = {};
  Term result{};
  std::optional<std::size_t> size = {};  ///< Of the arrays that it reads item by item, if there are any.
};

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

}  // namespace upsweep::dynamic
