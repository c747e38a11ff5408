#pragma once

#include <string>
#include <string_view>

#include "cpu/native/compilable.hpp"
#include "cpu/native/spelling.hpp"

namespace upsweep::cpu {

/// The C text that takes the items from `from` to `to` a leg at a time, after the routine's uniform steps. Where a
/// guess is wrong, or legs are too short, it runs the statement `otherwise` on the items from `begin` to `end`.
std::string legs_text(const Speller& speller, const CompilableRoutine::WithinLeg& within, std::string_view otherwise);

}  // namespace upsweep::cpu
