#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpu/target.hpp"
#include "ir/program.hpp"
#include "runtime/backend.hpp"

namespace upsweep::gpu {

using u64 = std::uint64_t;  // NOLINT(readability-identifier-naming): the kernels' name for it
#include "gpu/kernels/header.h"

/// How a few lanes take a line together, in kernels/teams.h.
struct TeamPlan {
  std::size_t lanes = 0;    ///< 0 where the kernel has no teams.
  std::size_t leaf = 1;     ///< Items in a row that one lane takes.
  std::size_t steps = 1;    ///< Leaves that it takes in one round.
  std::size_t lines = 1;    ///< That a team takes at once, where each needs just one round.
  bool walks = false;       ///< A line takes several rounds.
  bool has_levels = false;  ///< It is even cut into spans.

  [[nodiscard]] std::size_t round() const { return lanes * leaf * steps; }

  friend bool operator==(const TeamPlan&, const TeamPlan&) = default;
};

/// The shape of one program's kernels on one device: everything that is fixed when they are compiled.
struct Plan {
  ir::Kind kind = ir::Kind::map;
  ir::Layout layout = ir::Layout::whole;
  bool is_single_pass = false;
  bool has_exchange = false;
  bool has_addresses = false;
  std::size_t lanes = 1;
  std::size_t warps = 1;
  std::size_t blocks = 1;  ///< That should fit on a multiprocessor, which bounds the registers of a thread.

  /// Consecutive items that a thread reads, or writes, together.
  std::size_t input_group = 1;
  std::size_t output_group = 1;
  std::size_t map_groups = 1;

  std::vector<std::size_t> field_offsets;  ///< In a packed accumulator.
  std::size_t accumulator_bytes = 0;       ///< 1, 2 or a multiple of 4.
  std::size_t item_bytes = 0;              ///< The same without a mark, of which a tile keeps only the flag.
  ir::Marking marking = ir::Marking::none;

  std::size_t span_loads = 1;  ///< Groups that a thread of a reduce loads at once.
  std::size_t most_spans = 1;

  std::size_t items = 1;  ///< Of a scan's tile, for each thread.
  std::size_t places = 1;
  bool has_clerks = false;  ///< Two warps beside `warps`. See kernels/scan_with_clerks.h.
  std::size_t batch_tiles = 1;
  std::size_t tile_lines = 1;

  TeamPlan team;

  /// Two for each slot, then the arguments. Too many for a kernel's parameters are spilled to device memory.
  std::size_t word_count = 0;
  bool words_are_spilled = false;

  [[nodiscard]] bool is_scan() const { return kind == ir::Kind::inclusive_scan || kind == ir::Kind::exclusive_scan; }
  [[nodiscard]] bool sums_up_spans() const {
    return !has_teams() && (kind == ir::Kind::reduce || (is_scan() && !is_single_pass));
  }
  [[nodiscard]] bool has_teams() const { return team.lanes != 0; }
  [[nodiscard]] bool has_tiles() const { return is_scan() && !has_teams(); }
  [[nodiscard]] std::size_t threads() const { return lanes * warps; }
  [[nodiscard]] std::size_t block_threads() const { return threads() + (has_clerks ? 2 * lanes : 0); }
  [[nodiscard]] std::size_t accumulator_words() const { return (accumulator_bytes + 3) / 4; }
  [[nodiscard]] std::size_t tile_items() const { return threads() * items / tile_lines; }  ///< Of each line.
  [[nodiscard]] std::size_t control_bytes() const;
  /// What follows each thread's items in a place. See kernels/place.h.
  [[nodiscard]] std::size_t gap_bytes() const;
  [[nodiscard]] std::size_t place_bytes() const;
  /// How many flagged items a warp lists at once. See kernels/tile_ranks.h.
  [[nodiscard]] std::size_t list_items() const;
  [[nodiscard]] std::size_t shared_bytes(std::size_t places_used) const;

  friend bool operator==(const Plan&, const Plan&) = default;
};

/// The most words that a kernel takes as parameters.
inline constexpr std::size_t kMostParameterWords = 256;

/// Fits the tuning to the program and the limits. Throws `unsupported` if not even the smallest shape fits.
/// Lines of many sizes get the same plan.
Plan make_plan(const ir::Program& program, const Limits& limits, const Tuning& tuning, const backend::Lines& lines);

/// Into how many pieces of `size` a count is cut.
inline std::uint64_t pieces(std::uint64_t count, std::uint64_t size) { return (count + size - 1) / size; }

/// The items in a team's span, where lines are cut into spans: short, but with few totals beside the items.
inline std::uint64_t short_span(const TeamPlan& team) { return std::max<std::uint64_t>(8 * team.round(), 256); }

/// The slots that are read as whole groups, and those that are written so.
std::vector<std::size_t> input_streams(const ir::Program& program);
std::vector<std::size_t> output_streams(const ir::Program& program);

}  // namespace upsweep::gpu
