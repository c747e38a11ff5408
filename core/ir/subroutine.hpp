// Functions of the library's own that are recorded once in a process. A call of one is a single node on the tape, so
// it costs the host little. Lowering puts its nodes in that place.
#pragma once

#include <cstdint>
#include <memory>

#include "ir/program.hpp"

namespace upsweep::ir {

/// The same in every process, as ranks compare their tapes.
enum class Subroutine : std::uint16_t {
  segment_length = 0,
  /// Two for each maths function follow: for `float`, and for `double`.
  maths = 1,
  end = 128
};

/// Null until it is defined. It has one result, and touches no slot and no argument.
const Function* find_subroutine(Subroutine name);
/// If several threads define one, the first counts.
const Function& define_subroutine(Subroutine name, std::unique_ptr<Function> function);

}  // namespace upsweep::ir
