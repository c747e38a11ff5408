#pragma once

#include "ir/program.hpp"

namespace upsweep::ir {

/// Makes a read out of range a fault only where its value is chosen: by `select`, `&&`, `||`, the index of another read
/// that has it as a fallback, or the condition of a region. A read whose value is always used stays as it is.
void defer_guarded_reads(Function& function);

}  // namespace upsweep::ir
