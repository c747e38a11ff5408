// Turns text into a Formula. The grammar is that of C's conditional expression:
//
//   conditional := infix ["?" conditional ":" conditional]
//   infix       := prefixed {OPERATOR prefixed}
//   prefixed    := {"+" | "-" | "~" | "!" | "(" TYPE ")"} primary
//   primary     := NUMBER | NAME ["[" conditional "]"] | (FUNCTION | TYPE) "(" list ")" | "(" conditional ")"
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "expression/formula.hpp"
#include "expression/names.hpp"

namespace upsweep::expression {

/// It refers to the buffers in the Names that it was parsed with.
struct Parsed {
  Formula formula;
  Term result{};
  std::optional<std::size_t> size;  ///< Of the buffers that it reads item by item, if there are any.
  bool is_plus_or_times = false;    ///< Whether it is just one of those two built-in operators.
};

// Each of these throws an Error that gives the place of the first mistake.

/// An expression that has a value for each item.
Parsed parse_items(std::string_view text, const Names& names);
/// An expression that has one value.
Parsed parse_init(std::string_view text, const Names& names);
/// A built-in operator, or an expression in `left` and `right`, for operands of that type.
Parsed parse_operator(std::string_view text, const Names& names, Type type);

}  // namespace upsweep::expression
