// What the schedules that order items have in common.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/launcher.hpp"

namespace upsweep::gpu {

/// The host's side of kernels/block.h and kernels/places.h.
struct OrderPlan : Plan {
  OrderPlan(const Problem& problem, std::size_t wanted_threads);

  /// Of the struct Shared.
  [[nodiscard]] std::size_t shared_bytes() const { return round_up(32 + 4 * (has_exchange ? warps : lanes), 16); }
  void add_places_to(Recipe& recipe) const;

  /// Gives the launches scratch memory: `tables`, of which the first `zeros` bytes are zeros, and then a temporary for
  /// so many items. With `uses_homes` it also has what the output has no room for.
  void use_scratch(Launcher& launcher, std::size_t tables, std::size_t zeros, std::uint64_t items,
                   bool uses_homes) const;

  friend bool operator==(const OrderPlan&, const OrderPlan&) = default;

  std::size_t field_bytes;
  std::size_t homeless_bytes;
  bool keeps_all;
  bool order_is_guarded;  ///< It may be given only real items.
  bool is_merge = false;
};

/// The same for kernels/order_tile.h.
struct OrderTile : OrderPlan {
  /// The most items in a chunk, for a tile that must be sorted soon rather than cheaply,
  static constexpr std::size_t kBriefChunk = 5;
  /// and for one whose threads have more to hold than a merge's do, or whose lines may be short.
  static constexpr std::size_t kModestChunk = 17;

  /// A list has a word for each of the tile's items.
  OrderTile(const Problem& problem, std::size_t wanted_threads, std::size_t most_items, bool with_list = false);

  [[nodiscard]] std::size_t tile_items() const { return threads() * chunk_items; }
  [[nodiscard]] Block block() const;
  void add_to(Recipe& recipe) const;

  friend bool operator==(const OrderTile&, const OrderTile&) = default;

  std::size_t chunk_items;
  bool has_list;
  bool has_gaps;
  bool order_may_fail;
  bool has_passes = false;  ///< A tile may be stored elsewhere than in the output.

 private:
  [[nodiscard]] std::size_t gap_items() const {
    return std::max(std::bit_floor(chunk_items), fitting(128, item_bytes));
  }
  [[nodiscard]] std::size_t list_at() const;
  [[nodiscard]] std::size_t tile_at() const { return round_up(shared_bytes() + 8 * threads(), 16); }
};

}  // namespace upsweep::gpu
