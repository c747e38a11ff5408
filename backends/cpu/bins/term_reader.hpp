#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/interpreter/frame.hpp"
#include "cpu/kernel.hpp"

namespace upsweep::cpu {

/// One thread's way to the terms of a histogram's items. It leaves out those whose bins are past the last.
class TermReader {
 public:
  TermReader(const Kernel& kernel, const Context& context, Arena& arena);

  [[nodiscard]] std::size_t tile() const { return tile_; }
  [[nodiscard]] const BinSteps& steps() const { return stream_ != nullptr ? stream_->steps : binning_.steps; }

  /// Calls `visit(terms)` for each term of up to a tile of items.
  template <class Visit>
  void read(std::uint64_t first, std::size_t count, const Visit& visit) {
    if (!read_bins(first, count)) return;
    if (binning_.terms.empty()) visit(terms_);
    for (std::size_t term = 0; term < binning_.terms.size(); ++term) visit(read_term(term));
  }

 private:
  /// Returns whether any of the items is left.
  bool read_bins(std::uint64_t first, std::size_t count);
  const Terms& read_term(std::size_t term);
  /// Runs `tally` with the greatest bin of these items, as `load` gives it.
  void tally(std::uint64_t first, std::size_t count);

  const Binning& binning_;
  const Context& context_;
  const Binning::Stream* stream_;  // null if `load` must run
  std::size_t tile_;
  Frame load_;
  Frame tally_;
  bool must_tally_;
  Terms terms_{};
  bool has_picked_ = false;  // whether the items are only those in `picks_`
  std::uint32_t* picks_;
  std::uint64_t* bins_;
  std::uint32_t* planes_;
  std::uint64_t* values_;
};

}  // namespace upsweep::cpu
