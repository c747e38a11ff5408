#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::ir {

/// Appends nodes to a function, reusing equal ones and undoing C++'s integer promotions where no bit changes.
/// No rule drops an operand that a result depended on, so none hides a bad read.
class Simplifier {
 public:
  explicit Simplifier(Function& function) : function_(function) {}

  Id add(const Node& node);

 private:
  [[nodiscard]] Node at(Id id) const { return function_.nodes[id]; }
  /// The integer that `id` was converted from, if it was.
  [[nodiscard]] std::optional<Id> converted_from(Id id) const;

  Id intern(const Node& node);
  Id truncate(Id value, Type type);
  std::optional<Id> narrow_arithmetic(const Node& cast);
  std::optional<Id> narrow_to_bool(const Node& test);
  std::optional<Id> select_as_extreme(const Node& select);

  Function& function_;
  using Key = std::array<std::uint32_t, 6>;
  std::map<Key, Id> known_;
  std::vector<Key> in_order_;  // so that a region's nodes can be forgotten at its end
  std::uint32_t stores_ = 0;
};

}  // namespace upsweep::ir
