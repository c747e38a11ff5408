#include "cpu/trees/total_stack.hpp"

#include <algorithm>
#include <bit>

namespace upsweep::cpu {
namespace {

std::size_t digits_of(std::uint64_t count) { return static_cast<std::size_t>(std::bit_width(count)); }

}  // namespace

TotalStack::TotalStack(Accumulators& accumulators, std::uint64_t most_items, std::size_t most_lines)
    : accumulators_(accumulators),
      pitch_(most_lines),
      room_(accumulators.allocate((digits_of(most_items) + 2) * pitch_)),
      blocks_(accumulators.arena().take<Columns>(2 * digits_of(most_items))),
      prefixes_(blocks_ + digits_of(most_items)),
      lines_(most_lines) {}

void TotalStack::push(unsigned height, Columns total, bool lasts) {
  const std::uint64_t before = length_;
  length_ += std::uint64_t{1} << height;
  if (!lasts && (before >> height & 1) == 0) {
    accumulators_.copy(total, room(height), lines_);
    total = room(height);
  }
  for (; (before >> height & 1) != 0; ++height) {
    const Columns merged = (before >> height & 2) != 0 ? spare(height) : room(height + 1);
    accumulators_.combine(blocks_[height], total, merged, lines_);
    total = merged;
  }
  blocks_[height] = total;
}

Columns TotalStack::fold(Columns seed, bool folds_seed) {
  Columns prefix = seed;
  unsigned turn = 0;
  for (std::uint64_t rest = length_; rest != 0; rest -= std::bit_floor(rest)) {
    const Columns next = blocks_[digits_of(rest) - 1];
    if (rest == length_ && !folds_seed) {
      prefix = next;
      continue;
    }
    accumulators_.combine(prefix, next, spare(++turn), lines_);
    prefix = spare(turn);
  }
  return prefix;
}

void TotalStack::extend(Columns seed, std::size_t unseeded, Columns out) {
  const int height = std::countr_zero(length_);
  const std::uint64_t earlier = length_ & (length_ - 1);
  const std::size_t bare = earlier == 0 ? std::min(unseeded, lines_) : 0;
  const Columns before = earlier == 0 ? seed : prefixes_[std::countr_zero(earlier)];
  if (bare != 0) accumulators_.copy(blocks_[height], out, bare);
  accumulators_.combine(before + bare, blocks_[height] + bare, out + bare, lines_ - bare);
  prefixes_[height] = out;
}

}  // namespace upsweep::cpu
