#pragma once

#include <cstdint>
#include <span>

#include "cpu/interpreter/frame.hpp"
#include "cpu/kernel.hpp"

namespace upsweep::cpu {

/// One thread's memory for the passages of a kernel, and the buffers through which its stages see that.
class RowBatch {
 public:
  /// For up to `height` rows, and tiles of up to `tile` items. A reduce may read `idle_bytes` of lanes past the rows.
  RowBatch(const Kernel& kernel, const backend::Launch& launch, Arena& arena, std::uint64_t height, std::size_t tile,
           std::size_t idle_bytes);

  [[nodiscard]] std::span<const backend::Binding> buffers() const { return buffers_; }

  void start_at(std::uint64_t row);
  /// Fills the tiles that a stage reads, for its items from `first` on.
  void spread(const Kernel& stage, std::uint64_t first, std::size_t count);

 private:
  struct Memory {
    std::byte* start;
    std::size_t item_bytes;
    void (*fill)(void* items, std::size_t count);
    std::uint64_t filled_row;  ///< Of which the whole tile holds copies, if any.
  };

  std::span<const Passage> passages_;
  std::uint64_t length_;
  std::size_t tile_;
  std::span<backend::Binding> buffers_;
  Memory* memories_;
  std::uint64_t first_row_ = 0;
};

}  // namespace upsweep::cpu
