#pragma once

#include <string>

#include "cpu/native/loops.hpp"
#include "cpu/native/spelling.hpp"

namespace upsweep::cpu {

/// The C text that runs the routine's varying steps over the items from `begin` to `end`.
std::string loops_text(const Speller& speller, const Routine& routine, const Loops& loops);

}  // namespace upsweep::cpu
