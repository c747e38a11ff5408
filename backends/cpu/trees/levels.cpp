#include "cpu/trees/levels.hpp"

namespace upsweep::cpu {
namespace {

/// Room for half of a level and one more, rounded so that wide levels start on a cache line.
std::size_t share_of(std::size_t count) { return count < 64 ? count / 2 + 1 : (count / 32 + 1) * 16; }

std::size_t room_for(std::size_t capacity, unsigned height) {
  std::size_t room = 0;
  for (unsigned level = 0; level < height; ++level) room += share_of(capacity >> level);
  return room;
}

}  // namespace

Levels::Levels(Accumulators& accumulators, std::size_t capacity, unsigned height, std::size_t most_lines)
    : accumulators_(accumulators),
      height_(height),
      totals_(accumulators.allocate(room_for(capacity, height) * most_lines)),
      evens_(accumulators.allocate(room_for(capacity, height) * most_lines)),
      odds_(accumulators.allocate(share_of(capacity) * most_lines)) {}

void Levels::rise(Columns items, std::size_t count, const Columns* top, std::size_t lines) {
  lines_ = lines;
  level_count_ = 0;
  for (std::size_t offset = 0, height = 0; height < height_ && count != 0;
       offset += share_of(levels_[level_count_++].count) * lines) {
    const bool is_fused = lines == 1 && height + kFusedLevels <= height_ && accumulators_.can_fuse(count);
    levels_[level_count_] = {items, count, offset, static_cast<unsigned>(height), is_fused};
    const unsigned climb = is_fused ? kFusedLevels : 1;
    height += climb;
    const bool is_wanted = height < height_ || top != nullptr;
    const Columns above = height == height_ && top != nullptr ? *top : totals_ + offset;
    if (is_fused) {
      if (is_wanted) accumulators_.totals(items, above, count);
    } else {
      accumulators_.split(items, evens_ + offset, odds_, count, lines);
      if (is_wanted) accumulators_.combine(evens_ + offset, odds_, above, count / 2 * lines);
    }
    items = above;
    count >>= climb;
  }
}

void Levels::push_remainder(TotalStack& stack, unsigned item_height) const {
  for (std::size_t l = level_count_; l-- > 0;) {
    const Level& level = levels_[l];
    if (level.count % 2 == 1)
      stack.push(item_height + level.height, evens_ + level.offset + level.count / 2 * lines_, true);
  }
}

void Levels::descend(Columns top, bool has_first, Columns out) {
  if (level_count_ == 0) accumulators_.copy(top, out, lines_);
  Columns coarse = top;
  for (std::size_t l = level_count_; l-- > 0;) {
    const Level& level = levels_[l];
    const Columns fine = l == 0 ? out : totals_ + levels_[l - 1].offset;
    if (level.is_fused) {
      accumulators_.prefixes(level.totals, coarse, fine, level.count, has_first);
      accumulators_.copy(coarse + (level.count >> kFusedLevels), fine + level.count);
    } else {
      const Columns evens = evens_ + level.offset;
      const std::size_t skipped = has_first ? 0 : lines_;
      if (!has_first) accumulators_.copy(evens, odds_, lines_);
      accumulators_.combine(coarse + skipped, evens + skipped, odds_ + skipped,
                            (level.count + 1) / 2 * lines_ - skipped);
      accumulators_.merge(coarse, odds_, fine, level.count + 1, lines_);
    }
    coarse = fine;
  }
}

}  // namespace upsweep::cpu
