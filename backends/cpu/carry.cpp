#include "cpu/carry.hpp"

#include <bit>

namespace upsweep::cpu {

Carry::Carry(Accumulators& accumulators, std::uint64_t most_items)
    : accumulators_(accumulators),
      blocks_(accumulators.allocate(static_cast<std::size_t>(std::bit_width(most_items)))),
      spare_(accumulators.allocate(2)) {}

void Carry::push(unsigned height, Columns total) {
  const std::uint64_t before = length_;
  length_ += std::uint64_t{1} << height;
  for (; (before >> height & 1) != 0; ++height) {
    accumulators_.combine(block(height), total, spare_ + height % 2);
    total = spare_ + height % 2;
  }
  accumulators_.copy(total, block(height));
}

void Carry::fold(Columns seed, bool folds_seed, Columns out) {
  Columns prefix = seed;
  std::size_t turn = 0;
  for (std::uint64_t rest = length_; rest != 0; rest -= std::bit_floor(rest)) {
    const Columns next = block(static_cast<unsigned>(std::bit_width(rest) - 1));
    if (rest == length_ && !folds_seed) {
      prefix = next;
      continue;
    }
    turn = 1 - turn;
    accumulators_.combine(prefix, next, spare_ + turn);
    prefix = spare_ + turn;
  }
  accumulators_.copy(prefix, out);
}

}  // namespace upsweep::cpu
