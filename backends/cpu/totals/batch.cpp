#include "cpu/totals/batch.hpp"

#include <algorithm>
#include <cstring>

namespace upsweep::cpu {
namespace {

using Holds = Passage::Holds;

constexpr std::uint64_t kNoRow = UINT64_MAX;

}  // namespace

RowBatch::RowBatch(const Kernel& kernel, const backend::Launch& launch, Arena& arena, std::uint64_t height,
                   std::size_t tile, std::size_t idle_bytes)
    : passages_(kernel.passages),
      length_(launch.lines.length),
      tile_(tile),
      buffers_(arena.make<backend::Binding>(kernel.program.slots.size()), kernel.program.slots.size()),
      memories_(arena.take<Memory>(passages_.size())) {
  std::ranges::copy(launch.buffers, buffers_.begin());
  for (std::size_t p = 0; p < passages_.size(); ++p) {
    const std::size_t bytes = kernel.program.slots[passages_[p].slot].item_bytes;
    std::uint64_t room = (passages_[p].holds == Holds::rows ? height : tile) * bytes;
    if (passages_[p].holds == Holds::items) room = (height * bytes + idle_bytes) * length_ + idle_bytes;
    memories_[p] = {arena.take<std::byte>(room), bytes, moves_for(detail::integer_type(bytes, false)).fill, kNoRow};
  }
}

// Their counts are 0, so nothing is prefetched from them.
void RowBatch::start_at(std::uint64_t row) {
  first_row_ = row;
  for (std::size_t p = 0; p < passages_.size(); ++p) {
    const std::uint64_t first = passages_[p].holds == Holds::rows ? row : row * length_;
    buffers_[passages_[p].slot] = moved_binding(memories_[p].start, first * memories_[p].item_bytes, 0);
  }
}

void RowBatch::spread(const Kernel& stage, std::uint64_t first, std::size_t count) {
  const std::uint64_t first_row = first / length_;
  const std::uint64_t in_first_row = length_ - first % length_;
  for (std::size_t p = 0; p < passages_.size(); ++p) {
    const Passage& passage = passages_[p];
    if (passage.holds != Holds::spread || stage.program.slots[passage.slot].role != ir::Role::read) continue;
    Memory& tile = memories_[p];
    const std::size_t bytes = tile.item_bytes;
    buffers_[passage.slot] = moved_binding(tile.start, first * bytes, 0);
    const bool is_one_row = count <= in_first_row;
    if (is_one_row && tile.filled_row == first_row) continue;
    tile.filled_row = is_one_row ? first_row : kNoRow;

    const std::byte* value = memories_[passage.source].start + (first_row - first_row_) * bytes;
    const std::size_t wanted = is_one_row ? std::min<std::uint64_t>(tile_, in_first_row) : count;
    for (std::uint64_t at = 0, end = in_first_row; at < wanted; at = end, end += length_, value += bytes) {
      std::memcpy(tile.start + at * bytes, value, bytes);
      tile.fill(tile.start + at * bytes, std::min<std::uint64_t>(end, wanted) - at);
    }
  }
}

}  // namespace upsweep::cpu
