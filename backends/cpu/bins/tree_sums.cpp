// A histogram of floats, on one thread. Each cell collects a group of items, totals it, and keeps a total for each
// binary digit of its number of groups. That is the tree of the cell's items, with no sort.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "cpu/bins/term_reader.hpp"
#include "cpu/interpreter/tiles.hpp"
#include "cpu/primitives/primitives.hpp"

namespace upsweep::cpu {
namespace {

/// The processor mispredicts the end of each group, so they are as long as the cache has room for.
constexpr std::size_t kShortestGroup = 16;
constexpr std::size_t kLongestGroup = 256;
constexpr std::size_t kRoomBytes = 128 << 10;
constexpr std::size_t kBatch = 256;

template <std::size_t Count, class F>
F total_of(const F* items) {
  if constexpr (Count == 1) {
    return *items;
  } else {
    return total_of<Count / 2>(items) + total_of<Count / 2>(items + Count / 2);
  }
}

/// `count` is a power of two.
template <class F>
F total_of(const F* items, std::size_t count) {
  if (count == kShortestGroup) return total_of<kShortestGroup>(items);
  return count == 1 ? *items : total_of(items, count / 2) + total_of(items + count / 2, count / 2);
}

template <class F>
class TreeSums {
 public:
  TreeSums(Arena& arena, std::size_t cells, std::uint64_t items)
      : cells_(cells),
        group_(std::clamp(std::bit_floor(kRoomBytes / sizeof(F) / cells), kShortestGroup, kLongestGroup)),
        // Long groups would all start in the same few sets of the cache.
        pitch_(group_ + (group_ == kShortestGroup ? 0 : 64 / sizeof(F))),
        counts_(arena.take<std::uint64_t>(cells)),
        groups_(arena.take<F>(cells * pitch_)),
        digits_(arena.take<F>(cells * static_cast<std::size_t>(std::bit_width(items / group_)))) {
    std::fill_n(counts_, cells, 0);
  }

  template <class Bin>
  void add(const Terms& terms) const {
    const std::size_t first = (terms.planes != nullptr ? *terms.planes : terms.plane) * terms.plane_cells;
    for_each_tile(0, terms.count, kBatch, [&](std::size_t at, std::size_t count) {
      add(first, static_cast<const Bin*>(terms.bins) + at, static_cast<const F*>(terms.values) + at, count);
    });
  }

  [[nodiscard]] F sum(std::size_t cell) const {
    const F* rest = groups_ + cell * pitch_;
    F sum = counts_[cell] == 0 ? F{0} : -F{0};  // which leaves any number as it is
    for (std::uint64_t left = counts_[cell]; left != 0; left -= std::bit_floor(left)) {
      const std::uint64_t block = std::bit_floor(left);
      sum += block >= group_ ? digit(cell, std::countr_zero(block / group_)) : total_of(rest, block);
      if (block < group_) rest += block;
    }
    return sum;
  }

 private:
  [[nodiscard]] F& digit(std::size_t cell, int height) const {
    return digits_[static_cast<std::size_t>(height) * cells_ + cell];
  }

  // In one loop, each count would wait to learn that the store before it goes elsewhere.
  template <class Bin>
  void add(std::size_t first, const Bin* bins, const F* values, std::size_t count) const {
    std::uint64_t* const counts = counts_ + first;
    std::array<std::uint64_t, kBatch> ranks;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) ranks[i] = counts[bins[i]]++;
    const std::size_t last = group_ - 1;
    const std::size_t pitch = pitch_;
    F* const groups = groups_ + first * pitch;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      groups[bins[i] * pitch + (ranks[i] & last)] = values[i];
      if ((ranks[i] & last) == last) [[unlikely]]
        close_group(first + bins[i], ranks[i] >> std::countr_zero(group_));
    }
  }

  void close_group(std::size_t cell, std::uint64_t number) const {
    F total = total_of(groups_ + cell * pitch_, group_);
    int height = 0;
    for (; (number >> height & 1) != 0; ++height) total = digit(cell, height) + total;
    digit(cell, height) = total;
  }

  std::size_t cells_;
  std::size_t group_;
  std::size_t pitch_;
  std::uint64_t* counts_;
  F* groups_;
  F* digits_;
};

template <class F>
void run(const Kernel& kernel, const Context& context, Arena& arena) {
  const backend::Launch& launch = context.launch;
  TermReader reader(kernel, context, arena);
  const TreeSums<F> sums(arena, launch.outputs, launch.inputs);
  const bool has_wide_bins = reader.steps().words.bytes == sizeof(std::uint64_t);
  const auto add = [&](const Terms& terms) {
    has_wide_bins ? sums.template add<std::uint64_t>(terms) : sums.template add<std::uint32_t>(terms);
  };
  for_each_tile(0, launch.inputs, reader.tile(),
                [&](std::uint64_t first, std::size_t count) { reader.read(first, count, add); });
  auto* const table = reinterpret_cast<F*>(address_of(launch.buffers[kernel.binning.table]));
  for (std::size_t cell = 0; cell < launch.outputs; ++cell) table[cell] = sums.sum(cell);
}

}  // namespace

// With more cells, the groups outgrow the caches. More threads would be through a sort sooner.
bool suits_tree_sums(std::uint64_t cells, unsigned threads) { return cells <= 1U << 16 && threads <= 2; }

void run_tree_sums(const Kernel& kernel, const Context& context, Workers& workers) {
  const bool is_wide = kernel.binning.cells.item_bytes == sizeof(double);
  (is_wide ? run<double> : run<float>)(kernel, context, workers.shared_arena());
}

}  // namespace upsweep::cpu
