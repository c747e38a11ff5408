// Turns text into a dynamic::Lambda. The grammar is that of C's conditional expression:
//
//   conditional := infix ["?" conditional ":" conditional]
//   infix       := prefixed {OPERATOR prefixed}
//   prefixed    := {"+" | "-" | "~" | "!" | "(" TYPE ")"} primary
//   primary     := NUMBER | NAME ["[" conditional "]"] | (FUNCTION | TYPE) "(" list ")" | "(" conditional ")"
#pragma once

#include <string_view>

#include "dynamic/lambda.hpp"
#include "expression/names.hpp"

namespace upsweep::expression {

// Each of these throws an Error that gives the place of the first mistake. What it returns refers to the buffers in the
// Names.

/// An expression that has a value for each item. `role` is the parameter that held it.
Lambda parse_items(std::string_view role, std::string_view text, const Names& names);
/// An expression that has one value.
Lambda parse_init(std::string_view text, const Names& names);
/// A built-in operator, or an expression in `left` and `right`, for operands of that type.
Lambda parse_operator(std::string_view text, const Names& names, Type type, bool is_scan);

}  // namespace upsweep::expression
