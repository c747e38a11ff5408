#include "gpu/schedules/radix_sort.hpp"

namespace upsweep::gpu {
namespace {

constexpr std::size_t kDigitValues = 256;
constexpr std::size_t kMostKeyBytes = 16;
constexpr std::size_t kMostLaneItems = 64;
constexpr std::size_t kMostTileItems = 1 << 16;  // an origin has 16 bits

}  // namespace

std::optional<RadixSort> RadixSort::plan_for(const Problem& problem) {
  const ir::Program& program = problem.program;
  const std::size_t key_bytes = ir::key_bytes(program);
  // Two digits cost about as much as one merge. Of many lines, each also has counts of its own, and a short last tile.
  const std::uint64_t most_merged =
      problem.tuning.radix_length << std::min(key_bytes, kMostKeyBytes) / 2 >> (problem.lines.count == 1 ? 2 : 0);
  if (!problem.allows_single_pass() || program.order_form == ir::Order::comparison || key_bytes > kMostKeyBytes ||
      program.layout == ir::Layout::segments || problem.lines.length <= most_merged) {
    return std::nullopt;
  }
  const auto fits = [&](const RadixSort& sort) {
    return sort.plan_.is_single_pass && sort.plan_.threads() >= kDigitValues &&
           sort.block().fits(sort.plan_, problem.limits);
  };
  RadixSort large(problem, false);
  if (!fits(large)) return std::nullopt;
  const std::uint64_t tiles = problem.lines.count * pieces(problem.lines.length, large.tile_items());
  if (tiles >= 2 * large.plan_.blocks * problem.limits.multiprocessors) return large;
  RadixSort small(problem, true);
  return fits(small) ? small : large;
}

// A long tile has long runs of each value, which memory takes best. But a few items must still fill the device, and
// so take a quarter of that. With any less, the statuses would pass 5% of the items.
RadixSort::RadixSort(const Problem& problem, bool is_small)
    : plan_(problem, problem.tuning.radix_threads / (is_small ? 2 : 1)),
      key_bytes_(ir::key_bytes(problem.program)),
      lane_items_(problem.tuning.radix_bytes / (is_small ? 2 : 1) / std::max<std::size_t>(plan_.item_bytes, 4)),
      has_origins_(problem.program.order_form != ir::Order::whole_key || key_bytes_ > 8 ||
                   !std::has_single_bit(plan_.item_bytes)),
      is_huge_(problem.lines.length >= 1 << 30),
      ranks_by_votes_(problem.tuning.rank_by_votes != 0) {
  plan_.blocks = std::min<std::size_t>(problem.tuning.radix_blocks * problem.tuning.radix_threads / plan_.threads(), 8);
  plan_.blocks = std::max<std::size_t>(plan_.blocks, 1);
  lane_items_ = std::clamp<std::size_t>(lane_items_, 1, std::min(kMostLaneItems, kMostTileItems / plan_.threads()));
  const std::size_t weight = weight_of(problem.program.load) + 3 * weight_of(problem.program.order);
  lane_items_ = std::min(lane_items_, std::max<std::size_t>(2 * kMostWeight / (weight + 1), 8));
  // The limit for a block is nearly all that a multiprocessor has, unless it is as small as OpenCL's.
  const std::size_t most = problem.limits.shared_bytes_per_block;
  const std::size_t room = most <= 48 << 10 ? most : most / plan_.blocks - 1024;
  while (lane_items_ > 1 && sorting_bytes() > room) --lane_items_;
  while (counter_copies_ < 32 && 2 * counting_bytes() <= std::min(room, sorting_bytes() * 3 / 2)) counter_copies_ *= 2;
}

std::size_t RadixSort::counting_bytes() const {
  return plan_.shared_bytes() + 4 * key_bytes_ * kDigitValues * counter_copies_;
}

std::size_t RadixSort::sorting_bytes() const {
  return plan_.shared_bytes() + (4 * plan_.warps + position_bytes()) * kDigitValues +
         tile_items() * (plan_.item_bytes + (has_origins_ ? 2 : 0));
}

Block RadixSort::block() const { return {plan_.threads(), std::max(counting_bytes(), sorting_bytes())}; }

Recipe RadixSort::recipe() const {
  Recipe recipe{{"upsweep_radix_pass", "upsweep_count_digits"},
                {{"KEY_BYTES", key_bytes_},
                 {"LANE_ITEMS", lane_items_},
                 {"COUNT_ITEMS", count_items()},
                 {"COUNTER_COPIES", counter_copies_},
                 {"HAS_ORIGINS", has_origins_},
                 {"IS_HUGE", is_huge_},
                 {"RANKS_BY_VOTES", ranks_by_votes_}}};
  plan_.add_places_to(recipe);
  recipe.include({"radix_counts.h", "radix_ranks.h", "radix_pass.h"});
  return recipe;
}

void RadixSort::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  header.pieces = pieces(header.length, tile_items());
  header.tiles = header.lines * header.pieces;
  const std::size_t tables =
      RADIX_COUNTER_BYTES + (header.lines * key_bytes_ + header.tiles) * kDigitValues * position_bytes();
  const std::size_t passes = key_bytes_ + (header.is_in_place != 0 ? key_bytes_ % 2 : 0);
  plan_.use_scratch(launcher, tables, tables, passes > 1 ? header.lines * header.length : 0, passes > 2);

  // A block's counts have 32 bits.
  const std::uint64_t shares = std::min(pieces(launcher.resident_blocks(), header.lines), header.pieces);
  header.line_blocks = std::max(shares, (header.length >> 31) + 1);
  launcher.run(1, header.lines * header.line_blocks, counting_bytes());
  for (; header.pass < passes; ++header.pass)
    launcher.run(kMainEntry, std::min(header.tiles, launcher.resident_blocks()), sorting_bytes());
}

}  // namespace upsweep::gpu
