// Map, reduce and scan, with their functions as text. These do what the templates of primitives.hpp do.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <upsweep/queue.hpp>

#include "expression/names.hpp"

namespace upsweep::expression {

struct Fold {
  detail::Primitive primitive;
  std::string_view items;
  std::string_view op;    ///< Blank for a sum.
  std::string_view init;  ///< Blank for none.
  std::optional<std::size_t> row_length;
};

void run_map(const Queue& queue, std::string_view items, const Names& names, const Array& out);
void run_fold(const Queue& queue, const Fold& fold, const Names& names, const Array& out);

}  // namespace upsweep::expression
