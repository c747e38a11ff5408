#pragma once

#include <cstddef>
#include <numeric>
#include <optional>

#include "gpu/launcher.hpp"
#include "gpu/schedules/control.hpp"

namespace upsweep::gpu {

/// Each block scans a stretch of some neighbouring lines in shared memory. Where the lines go on, it looks back.
class Panels {
 public:
  /// Nothing where another schedule does better, or the device cannot run this one.
  static std::optional<Panels> plan_for(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const { return {plan_.threads(), shared_bytes(plane_slots())}; }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Panels&, const Panels&) = default;

 private:
  Panels(const Problem& problem, bool is_wide, bool is_heavy);

  void find_group(const Problem& problem);
  void find_wide_output(const ir::Program& program);
  [[nodiscard]] bool suits(const Problem& problem) const;

  [[nodiscard]] bool has_columns() const { return plan_.layout == ir::Layout::columns; }
  [[nodiscard]] bool is_skewed() const { return plan_.layout == ir::Layout::whole && chunk_ < 16; }
  [[nodiscard]] std::size_t most_items() const { return chunks_ * chunk_; }
  [[nodiscard]] std::size_t group() const { return plan_.input_group; }
  /// The widest access into which an accumulator can be cut.
  [[nodiscard]] std::size_t unit_bytes() const { return std::gcd(plan_.accumulator_bytes, kVectorBytes); }
  /// How many units shared memory serves at once.
  [[nodiscard]] std::size_t banks() const;
  [[nodiscard]] Control control() const;
  /// That so many chunks of a line take, with their gaps.
  [[nodiscard]] std::size_t slots_for(std::size_t chunks) const;
  [[nodiscard]] std::size_t plane_slots() const;
  [[nodiscard]] std::size_t shared_bytes(std::size_t used_slots) const;

  /// Each returns how many slots a panel uses.
  std::size_t shape_rows(Header& header) const;
  std::size_t shape_columns(Header& header) const;

  Plan plan_;
  std::size_t loads_;       // groups that a thread loads at once,
  std::size_t stores_;      // and stores
  std::size_t chunk_;       // items that it sweeps
  std::size_t chunks_ = 0;  // the most in a panel
  std::size_t band_;        // the usual columns in a panel, where it cannot have them all
  std::size_t most_columns_ = 1;
  std::size_t batch_;
  std::size_t wide_output_ = 0;  // the slot of the only output, if its items are longer than a vector,
  std::size_t wide_units_ = 0;   // and their units
  bool is_banded_ = false;
  bool is_tight_ = false;  // its rows are short, and have no slots past their last items
  bool is_heavy_;          // its operator, so it keeps a chunk's nodes between the two sweeps
};

}  // namespace upsweep::gpu
