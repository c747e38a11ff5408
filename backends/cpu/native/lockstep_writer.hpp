#pragma once

#include <functional>
#include <span>
#include <string>

#include "cpu/native/loops.hpp"
#include "cpu/native/spelling.hpp"

namespace upsweep::cpu {

/// The C text of a Loops::Form::lockstep or probing. `statement` prints a step as any other loop would.
std::string lockstep_text(const Speller& speller, const Routine& routine, const Loops& loops, const Loops::Loop& loop,
                          const std::function<std::string(const Routine::Step&)>& statement);

}  // namespace upsweep::cpu
