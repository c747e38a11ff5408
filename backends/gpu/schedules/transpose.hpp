#pragma once

#include "gpu/launcher.hpp"

namespace upsweep::gpu {

/// A map of columns. Each block takes a patch, and turns the streams that lie across it in shared memory.
class Transpose {
 public:
  explicit Transpose(const Problem& problem);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Block block() const {
    return {plan_.threads(), 4 * std::max(words_in_, words_out_) * width_ * pitch()};
  }
  [[nodiscard]] Recipe recipe() const;
  void launch(Launcher& launcher) const;

  friend bool operator==(const Transpose&, const Transpose&) = default;

 private:
  void shape(const backend::Lines& columns, std::size_t items);
  /// In words, from one column to the next.
  [[nodiscard]] std::size_t pitch() const;

  Plan plan_;
  std::size_t words_in_;  // of an item's streams that lie across
  std::size_t words_out_;
  std::size_t height_ = 1;
  std::size_t width_ = 1;
};

}  // namespace upsweep::gpu
