// A program with totals, as plain maps and reduces that pass things on through streams.
#pragma once

#include <vector>

#include "ir/program.hpp"

namespace upsweep::cpu {

/// A slot that stands for a thread's own memory.
struct Passage {
  std::size_t slot;
  bool is_per_row;  ///< It has an item for each row, and not for each of theirs.
};

struct Stages {
  explicit Stages(ir::Program program);

  /// They have the same slots, which start with the program's. The last stores the results.
  std::vector<ir::Program> programs;
  std::vector<Passage> passages;
};

}  // namespace upsweep::cpu
