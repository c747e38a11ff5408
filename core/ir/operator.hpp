// What can be known about, and done to, the operator of a reduce or scan.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::ir {

/// The bits of the identity of `op` on `type`, if `op` is a built-in operator.
std::optional<std::uint64_t> identity_of(Op op, Type type);

/// Whether this one operation on each field gives the same bits in any order.
bool ignores_order(std::optional<Op> op, std::span<const Type> fields);

/// An operator that is built in on every field. For any other, all are empty.
struct Builtin {
  std::vector<Node> identity;
  std::vector<Op> ops;   ///< Of the fields that are a single operation on their operands as they are.
  std::optional<Op> op;  ///< If it is the same for all, and works in their own types.
};

Builtin builtin_of(const Program& program);

/// Sets `builtin` and, for a program with no init, the identity, where the operator is built in on every field.
void recognise_operator(Program& program);

/// Makes an accumulator of all zero bits safe to combine with anything, for kernels that pad their tiles with those.
/// Most operators are safe as they are. One that can fault or loop gets a field that tells real items from padding.
void tolerate_padding(Program& program);

}  // namespace upsweep::ir
