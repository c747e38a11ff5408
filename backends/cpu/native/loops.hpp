#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/interpreter/routine.hpp"

namespace upsweep::cpu {

/// A routine, laid out for the C compiler as a few loops over a tile. One step that cannot be vectorised would make a
/// whole loop scalar, and slower than the interpreter, so such steps get loops of their own.
struct Loops {
  enum class Form : std::uint8_t {
    vector,
    scalar,    ///< In item order, as any other `loop` is.
    guarded,   ///< A long `when`: a vector loop that is skipped if no item enters it.
    sparse,    ///< A `when` that cannot be vectorised: it visits only the items that enter it.
    lockstep,  ///< A `loop`, or a `when` around one, that gains by it. All items take a turn while many are
               ///< still in it, and the rest then end one by one.
    probing,   ///< The same for its first turns only: a `loop` that ends on what it reads, which no branch foresees.
  };

  /// Steps `begin` to `end` of Routine::varying.
  struct Loop {
    Form form;
    std::size_t begin;
    std::size_t end;
    std::vector<ir::Id> taken;  ///< The values from before it that it needs,
    std::vector<ir::Id> kept;   ///< and those that it leaves in the scratch. For a `when`, that is its condition.
  };

  /// A result, or the items of a stream that is written, as they will lie in memory.
  struct Output {
    Routine::Step step;  ///< That makes the result, or one that writes the stream.
    std::size_t place;   ///< Of an array for it, or kNoRegister for a result that is read where it lies.
  };

  /// No loops, for a routine that is not worth compiling.
  Loops() = default;
  /// The outputs start after the other arrays, and after `reserved` bytes an item.
  Loops(const ir::Function& function, const Routine& routine, std::size_t reserved);

  [[nodiscard]] bool is_one_vector_loop() const { return loops.size() == 1 && loops[0].form == Form::vector; }

  std::vector<Loop> loops;
  std::vector<Output> outputs;
  /// By node: where its array starts in the scratch, in bytes for each item. A value that has none is worked out again
  /// in each loop that takes it.
  std::vector<std::size_t> places;
  /// GCC gives a loop as many items as fill one vector of its narrowest type. So a long chain of operations on wide
  /// types also stores this many idle bytes an item, at the start of the scratch, and four chains then run side by
  /// side.
  std::size_t pacing_bytes = 0;
  std::size_t bytes_per_item = 0;  ///< Of all the arrays.
  std::size_t bytes_before_outputs = 0;
};

/// Whether the step stops compilers from vectorising a loop.
bool is_scalar(const Routine::Step& step);

}  // namespace upsweep::cpu
