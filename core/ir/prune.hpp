#pragma once

#include "ir/program.hpp"

namespace upsweep::ir {

/// Drops the nodes, and the fields of the accumulator, on which no store depends. A bad read among them is no error.
/// A reduce or scan that is left with no field becomes a map over its outputs.
void prune(Program& program);

/// Only what the first result depends on, for a function with no parameters. It reports no `fault`.
Function first_result_of(Function function);

}  // namespace upsweep::ir
