#pragma once

#include "ir/program.hpp"

namespace upsweep::ir {

/// A search ends where its test has read what it looks for, and what follows then reads that again. This has the loop
/// keep such an item in a variable instead. It leaves dead nodes behind.
void keep_last_reads(Function& function);

}  // namespace upsweep::ir
