#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/native/compilable.hpp"
#include "cpu/vector/order_steps.hpp"
#include "ir/homes.hpp"

namespace upsweep::cpu {

inline constexpr std::size_t kSmallestBatch = 4096;
inline constexpr std::size_t kLargestBatch = 128 << 10;
/// Lanes stride through a batch that is merged, which must therefore stay well within the second-level cache.
inline constexpr std::size_t kMergedBatch = 8192;

/// What a kernel that orders items knows before a launch. For other kernels it is empty.
struct Ordering {
  explicit Ordering(const ir::Program& program);

  [[nodiscard]] bool has_key() const { return !words.empty(); }

  /// How many items a batch of about this size holds.
  [[nodiscard]] std::size_t batch_of(std::size_t bytes) const {
    return std::clamp(bytes / batch_bytes, kSmallestBatch, kLargestBatch);
  }

  std::vector<OrderSteps> fields;
  std::vector<OrderSteps> words;  ///< Of the key.
  std::vector<bool> is_compared;  ///< For each field: whether `order` takes it.
  /// A `load` whose other fields mean nothing. It is set where there are others, and it only has to read streams.
  std::optional<CompilableRoutine> key_load;
  std::vector<std::optional<ir::Home>> homes;
  bool is_stored_at_home = false;  ///< Whether `store` merely writes a lone field to its home.
  /// Set where an item is one integer, and its key is that with these bits flipped. A sort then moves only keys.
  std::optional<std::uint64_t> flipped_bits;
  /// A merge sets this in its place, where it can merge bare keys.
  std::optional<std::uint64_t> merged_flipped_bits;
  OrderSteps packed{};  ///< For a key word with a pick.
  OrderSteps truths{};
  MergeStep merge = nullptr;
  std::size_t batch_bytes = 0;  ///< For each item of a batch.
};

}  // namespace upsweep::cpu
