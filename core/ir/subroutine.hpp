// Functions of the library's own that are recorded once in a process. A call of one is a single node on the tape, so
// it costs the host little. Lowering puts its nodes in that place.
#pragma once

#include <cstdint>
#include <memory>

#include "ir/program.hpp"

namespace upsweep::detail {
enum class Maths : std::uint8_t;
}  // namespace upsweep::detail

namespace upsweep::ir {

/// The same in every process, as ranks compare their tapes.
enum class Subroutine : std::uint16_t {
  segment_length = 0,
  /// Two for each maths function follow: for `float`, and for `double`.
  maths = 1,
  /// One for each detail::Draw follows.
  random = 96,
  end = 128
};

constexpr Subroutine operator+(Subroutine first, int offset) {
  return static_cast<Subroutine>(static_cast<int>(first) + offset);
}

constexpr Subroutine subroutine_of(detail::Maths function, Type type) {
  return Subroutine::maths + (2 * static_cast<int>(function) + (type == Type::f32 ? 0 : 1));
}

/// Null until it is defined. It has one result, and touches no slot and no argument.
const Function* find_subroutine(Subroutine name);
/// If several threads define one, the first counts.
const Function& define_subroutine(Subroutine name, std::unique_ptr<Function> function);

}  // namespace upsweep::ir
