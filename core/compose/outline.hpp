// What the calls on the parts of one array must have in common.
#pragma once

#include <cstdint>
#include <upsweep/sort.hpp>

#include "calls/steps.hpp"

namespace upsweep::detail {

/// A trial recording of a call, without its output.
class Outline {
 public:
  /// Of a reduce or scan.
  Outline(QueueState& queue, const Call& call);
  Outline(QueueState& queue, const Sorting& sorting);

  /// A hash of the items' types, and of the operator or order with its host numbers.
  [[nodiscard]] std::uint64_t operation() const;
  /// These two also cover the values of any Scalars, for which they wait.
  [[nodiscard]] std::uint64_t operation_with_values() const;
  [[nodiscard]] std::uint64_t init_with_values() const;

 private:
  [[nodiscard]] std::uint64_t with_types(std::uint64_t hash) const;
  [[nodiscard]] std::uint64_t with_values(Stage stage) const;

  QueueState& queue_;
  Trace trace_;
  Stage operation_;
  bool is_exact_ = false;
};

}  // namespace upsweep::detail
