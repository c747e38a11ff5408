// The rules of detail/expression.hpp, for types that are known only as the program runs.
#pragma once

#include <cstdint>
#include <span>
#include <upsweep/detail/expression.hpp>

#include "dynamic/item_type.hpp"

namespace upsweep::dynamic {

using detail::Rule;

/// A value in an expression: a host number, or the result of one of a Formula's steps.
struct Term {
  Type type;
  bool is_known;
  std::uint64_t payload;  ///< The number's bits, or the step's position.
  detail::Sketch sketch = {};

  static Term of(Number number) { return {number.type, true, number.bits}; }
  [[nodiscard]] Number number() const { return {type, payload}; }
};

/// The type in which an operation works.
Type working_type(Rule rule, std::span<const Term> operands);

}  // namespace upsweep::dynamic
