// One of a call's functions, which a C++ program would write as a lambda.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <optional>
#include <string_view>
#include <upsweep/error.hpp>

#include "dynamic/formula.hpp"

namespace upsweep::dynamic {

struct Lambda {
  Formula formula = {};
  Term result{};
  std::optional<std::size_t> size = {};  ///< Of the arrays that it reads item by item, if there are any.
  bool is_exact_sum = false;             ///< It is an operator that adds, and stands for `exact_sum`.

  /// For an input of `count` items.
  [[nodiscard]] Ref record(std::size_t count) const { return formula.record(result, count); }

  /// For a call in which nothing else gives the size.
  [[nodiscard]] std::size_t own_size() const {
    if (size) return *size;
    throw Error(Errc::invalid_argument,
                "the expression has no size, as it names no buffer without an index; name one, as in x * x");
  }
};

/// Of two inputs that go item by item, either of which may have no size of its own. A message calls the second `what`.
inline std::size_t shared_size(const Lambda& items, const Lambda& second, std::string_view what) {
  const std::size_t size = items.size ? *items.size : second.own_size();
  const std::size_t other = second.size.value_or(size);
  if (other == size) return size;
  throw Error(Errc::invalid_argument,
              fmt::format("the sizes differ: there are {} items and {} {}; give one for each", size, other, what));
}

}  // namespace upsweep::dynamic
