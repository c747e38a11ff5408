#pragma once

#include <optional>
#include <span>

#include "cpu/interpreter/routine.hpp"
#include "cpu/native/legs.hpp"
#include "cpu/native/loops.hpp"

namespace upsweep::cpu {

/// A routine, laid out for the C compiler too.
struct CompilableRoutine : Routine {
  /// What runs where the guesses about a leg hold. It shares the routine's outputs and scratch.
  struct WithinLeg {
    Legs legs;
    Routine routine{legs.inside, legs.slots};
    Loops loops{legs.inside, routine, 0};
  };

  CompilableRoutine(const ir::Function& function, std::span<const ir::Slot> slots);

  /// False if the routine only moves whole arrays, or is so long that a compiler would take minutes.
  [[nodiscard]] bool is_worth_compiling() const { return !loops.loops.empty(); }

  Loops loops;
  std::optional<WithinLeg> within_leg;
};

}  // namespace upsweep::cpu
