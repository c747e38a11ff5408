// The operators and functions that a Formula can apply, by their names and symbols in C.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "dynamic/formula.hpp"

namespace upsweep::dynamic {

struct Function {
  std::string_view name;
  std::size_t operands;
  bool needs_integers;
  Term (*apply)(Formula& formula, std::span<const Term> operands);
  int precedence = 0;  ///< Of an infix operator. The higher binds the tighter.
};

/// The name of the built-in operator that adds with no rounding.
inline constexpr std::string_view kExactSum = "exact_sum";

// Each of these takes lower case, and gives null for text that it does not know.
const Function* find_prefix(std::string_view symbol);
const Function* find_infix(std::string_view symbol);
const Function* find_function(std::string_view name);
/// An operator of a reduce or scan, by its name or its symbol.
const Function* find_built_in_operator(std::string_view text);

}  // namespace upsweep::dynamic
