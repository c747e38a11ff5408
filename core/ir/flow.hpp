// Where each value of a function goes, on its way to a result or a store.
#pragma once

#include <vector>

#include "ir/program.hpp"

namespace upsweep::ir {

/// A variable stands for all that is assigned to it, and a region's first node for the conditions that steer it.
class Flow {
 public:
  /// Stands for the function's results, stores and faults.
  static constexpr Id kEffect = kNone;

  struct Edge {
    Id to;
    bool is_guarded;  ///< A condition decides whether the value goes this way.

    friend bool operator==(const Edge&, const Edge&) = default;
  };

  explicit Flow(const Function& function);

  [[nodiscard]] const std::vector<Edge>& from(Id id) const { return edges_[id]; }

  /// For each node, whether it reaches an effect by a way that nothing guards.
  [[nodiscard]] std::vector<bool> always_used() const;
  /// For each node, whether it is one of these or is reached from one.
  [[nodiscard]] std::vector<bool> reached_from(std::vector<Id> sources) const;

 private:
  /// One that is open.
  struct Region {
    Id first;
    Id gate = 0;  ///< The last condition passed. A loop has none before its test.
  };

  void add(Id from, Edge edge);
  void connect(const Node& node, Id id, const std::vector<Region>& regions);

  std::vector<std::vector<Edge>> edges_;
};

/// Whether the node is `&&` or `||`, whose left operand may settle it.
inline bool short_circuits(const Node& node) {
  return node.type == Type::boolean && (node.op == Op::bit_and || node.op == Op::bit_or);
}

}  // namespace upsweep::ir
