#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/bins/bin_steps.hpp"
#include "ir/program.hpp"

namespace upsweep::cpu {

/// Drops the term of a histogram that only counts, so that `load` gives nothing but the bin.
ir::Program without_plain_count(ir::Program program);

/// What the bins and terms of a histogram are like. It is empty for any other kernel.
struct Binning {
  /// The stream whose items are the bins, or would be once widened.
  struct Stream {
    std::size_t slot;
    BinSteps steps;
    std::uint64_t most_bins;  ///< Beyond these, a negative item would pass for one of them.
  };

  explicit Binning(const ir::Program& program);

  std::size_t table = 0;  ///< Its slot.
  Moves cells{};
  ArithmeticStep merge = nullptr;
  Moves planes{};
  std::vector<std::optional<std::uint32_t>> terms;  ///< Each one's plane, if that is constant. A count has none.
  BinSteps steps;                                   ///< For the bins as `load` gives them.
  std::optional<Stream> stream;                     ///< Only for a count.
};

}  // namespace upsweep::cpu
