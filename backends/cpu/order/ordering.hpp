#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/vector/order_steps.hpp"
#include "ir/homes.hpp"

namespace upsweep::cpu {

/// Lanes stride through a batch that is merged, which must therefore stay well within the second-level cache.
inline constexpr std::size_t kMergedBatch = 8192;

/// What a kernel that orders items knows before a launch. For other kernels it is empty.
struct Ordering {
  explicit Ordering(const ir::Program& program);

  [[nodiscard]] bool has_key() const { return !words.empty(); }

  std::vector<OrderSteps> fields;
  std::vector<OrderSteps> words;  ///< Of the key.
  std::vector<bool> is_compared;  ///< For each field: whether `order` takes it.
  std::vector<std::optional<ir::Home>> homes;
  /// Set where an item is one integer, and its key is that with these bits flipped. Then only keys need to move.
  std::optional<std::uint64_t> flipped_bits;
  OrderSteps packed{};  ///< For a key word with a pick.
  OrderSteps truths{};
  MergeStep merge = nullptr;
  std::size_t batch = 0;    ///< The most items that a thread orders within its cache.
  unsigned split_bits = 0;  ///< Of the widest digit by which more are split.
};

}  // namespace upsweep::cpu
