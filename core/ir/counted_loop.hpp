// A loop over `i` up to a limit, which reads or writes `buffer[i]`. One test before it can stand for all their checks.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::ir {

/// If the counter starts at 0 or more, `step` is 1 and `limit` is at most the size of each of `slots`, then every node
/// that it `covers` is in range.
struct CountedLoop {
  /// The loop that starts at that node, if it is such a one and has no other inside.
  static std::optional<CountedLoop> at(const Function& function, Id loop);

  /// Whether the node is such an access, or the test of a guarded read's index.
  [[nodiscard]] bool covers(Id id) const;

  Id end;
  Id counter;  ///< The variable,
  Id current;  ///< its value in a turn,
  Id next;     ///< and the sum of that and `step`.
  Id step;
  Id limit;
  std::vector<Id> invariants;  ///< The nodes inside that are the same in every turn, and may come before the loop.
  std::vector<Id> covered;
  std::vector<std::uint16_t> slots;
};

}  // namespace upsweep::ir
