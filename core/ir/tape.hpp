#pragma once

#include <span>
#include <vector>

#include "ir/operator.hpp"
#include "ir/program.hpp"

namespace upsweep::ir {

/// A call as it was recorded. Its functions follow one another, each opened by a `begin` whose number is a Stage.
/// Equal tapes make equal programs, so the tape is the key of the in-memory kernel cache.
struct Tape {
  Kind kind;
  Layout layout;
  std::span<const Node> nodes;
  std::span<const Slot> slots;
};

/// Follows the nodes of each of Program::totals, which come first. Operands count from the node after it.
inline constexpr Node kEndOfTotals = {Op::end, Type::boolean, UINT16_MAX};

/// Simplifies a tape, drops whatever no result depends on, defers guarded reads, and recognises built-in operators.
Program lower(const Tape& tape);

/// What the tape's operator is known to be.
Builtin builtin_of(const Tape& tape);

}  // namespace upsweep::ir
