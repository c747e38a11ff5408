#pragma once

#include <cstddef>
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
  [[nodiscard]] Block block() const;
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  /// The most that a panel has.
  [[nodiscard]] std::size_t items() const { return plan_.threads() * rounds_; }

  friend bool operator==(const Panels&, const Panels&) = default;

 private:
  explicit Panels(const Problem& problem);

  [[nodiscard]] bool suits(const Problem& problem) const;
  [[nodiscard]] bool has_columns() const { return plan_.layout == ir::Layout::columns; }
  [[nodiscard]] std::size_t chunks() const { return items() / chunk_; }
  [[nodiscard]] std::size_t most_columns() const { return std::min(4 * band_, plan_.threads()); }
  [[nodiscard]] std::size_t plane_words() const;
  [[nodiscard]] Control control() const { return {.digits = has_columns() ? plan_.threads() : plan_.lanes}; }
  void shape_rows(Header& header) const;
  void shape_columns(Header& header) const;

  Plan plan_;
  std::size_t rounds_;  // items that a thread moves,
  std::size_t loads_;   // and how many of them it loads at once
  std::size_t chunk_;
  std::size_t band_;  // columns in a panel of a wide array
  std::size_t batch_;
  std::size_t ahead_;
  std::size_t wide_output_ = 0;
  std::size_t wide_words_ = 0;
  bool keeps_nodes_;  // of a chunk, between the two sweeps
};

}  // namespace upsweep::gpu
