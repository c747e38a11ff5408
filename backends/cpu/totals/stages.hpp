// A program with totals, as maps and plain reduces that pass things on through streams.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ir/program.hpp"

namespace upsweep::cpu {

/// A slot that stands for a thread's own memory.
struct Passage {
  enum class Holds : std::uint8_t {
    rows,    ///< An item for each row of a batch.
    items,   ///< One for each of their items.
    spread,  ///< The same for only the tile at hand, as copies of its rows' items in `source`.
  };

  std::size_t slot;
  Holds holds;
  std::size_t source = 0;  ///< Among the passages.
};

struct Stages {
  explicit Stages(ir::Program program);

  /// They have the same slots, which start with the program's. The last stores the results.
  std::vector<ir::Program> programs;
  std::vector<Passage> passages;
};

}  // namespace upsweep::cpu
