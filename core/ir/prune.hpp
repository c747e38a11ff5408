#pragma once

#include <vector>

#include "ir/program.hpp"

namespace upsweep::ir {

/// Drops the nodes, and the fields of the accumulator, on which no store depends. A bad read among them is no error.
/// A reduce or scan that is left with no field becomes a map over its outputs.
void prune(Program& program);

/// For each node, whether a result, store or fault depends on it.
std::vector<bool> live_nodes(const Function& function);

/// The function without the others.
Function pruned(Function function);

/// The node that closes a region.
Id end_of(const Function& function, Id region);

/// The function, with a constant in the place of each `fault`.
Function without_faults(Function function);

/// Only what the first result depends on, for a function with no parameters. It reports no `fault`.
Function first_result_of(Function function);

}  // namespace upsweep::ir
