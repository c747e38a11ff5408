// Joins a map or reduce of rows with the totals that it reads, into one kernel.
#pragma once

#include <cstdint>
#include <list>
#include <memory_resource>
#include <optional>
#include <utility>
#include <vector>

#include "calls/job.hpp"

namespace upsweep::detail {

/// The lists of several traces, as one kernel's.
struct Joined {
  explicit Joined(std::pmr::memory_resource* memory) : slots(memory), accesses(memory), arguments(memory) {}

  std::pmr::vector<ir::Slot> slots;
  std::pmr::vector<Access> accesses;
  std::pmr::vector<std::uint64_t> arguments;
};

/// A reduce of lines that some step reads through `totals`.
struct Totalling {
  Totalling(std::uint64_t given_name, std::vector<View> results, Step reduce)
      : name(given_name), fields(std::move(results)), step(std::move(reduce)) {}

  // NOLINTBEGIN(bugprone-unchecked-optional-access): one that is not yet added has a trace
  [[nodiscard]] Trace& recorded() { return *trace; }
  [[nodiscard]] const Trace& recorded() const { return *trace; }
  // NOLINTEND(bugprone-unchecked-optional-access)

  std::uint64_t name;
  std::vector<View> fields;  ///< Temporaries, for its results.
  Step step;
  std::optional<Trace> trace;    ///< Empty if it takes several steps.
  bool is_added = false;         ///< To the call's jobs.
  std::optional<Joined> joined;  ///< The first has these, for the job of a fused kernel to point into.
};

/// Fills in the job, unless the step and the totals cannot be one kernel, or would be slower as one. Each of the totals
/// reads only those before it.
bool prepare_fused(Trace& trace, Step step, std::list<Totalling>& totals, Job& job);

}  // namespace upsweep::detail
