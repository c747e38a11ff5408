#include "gpu/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <upsweep/error.hpp>

namespace upsweep::gpu {
namespace {

constexpr std::size_t kVectorBytes = 16;
constexpr std::size_t kLongFunction = 512;
/// Of those that a thread holds in a register each, or has one word of flags for.
constexpr std::size_t kMostLooseItems = 32;
/// One block reduces a row of this size in less time than the launches for several levels take.
constexpr std::size_t kMostRowBytes = 512 << 10;

std::size_t round_up(std::size_t value, std::size_t unit) { return (value + unit - 1) / unit * unit; }

/// The largest power of two that is at most `budget / cost`, and at least 1.
std::size_t fitting(std::size_t budget, std::size_t cost) {
  return std::bit_floor(std::max<std::size_t>(budget / std::max<std::size_t>(cost, 1), 1));
}

std::vector<std::size_t> slots_used(const ir::Program& program, const ir::Function& function, ir::Role role) {
  std::vector<std::size_t> slots;
  for (const ir::Node& node : function.nodes) {
    if (!ir::has_slot(node.op) || program.slots[node.number].role != role) continue;
    if (std::ranges::find(slots, node.number) == slots.end()) slots.push_back(node.number);
  }
  return slots;
}

/// Some streams, taken together.
struct Side {
  Side(const ir::Program& program, const std::vector<std::size_t>& slots) {
    for (const std::size_t s : slots) {
      bytes += program.slots[s].item_bytes;
      widest = std::max<std::size_t>(widest, program.slots[s].item_bytes);
      is_aligned &= program.slots[s].aligned;
    }
  }

  std::size_t bytes = 0;
  std::size_t widest = 0;
  bool is_aligned = true;
};

/// Lays the fields out from the widest down, so that none straddles a word. A mark comes last.
void pack_fields(Plan& plan, const std::vector<ir::Type>& fields) {
  plan.field_offsets.resize(fields.size());
  const bool is_marked = plan.marking != ir::Marking::none;
  for (std::size_t size = 8; size != 0; size /= 2) {
    for (std::size_t f = is_marked ? 1 : 0; f < fields.size(); ++f) {
      if (ir::size_of(fields[f]) != size) continue;
      plan.field_offsets[f] = plan.item_bytes;
      plan.item_bytes += size;
    }
  }
  if (plan.item_bytes > 2) plan.item_bytes = round_up(plan.item_bytes, 4);
  if (is_marked) plan.field_offsets[0] = round_up(plan.item_bytes, 4);
  plan.accumulator_bytes = is_marked ? plan.field_offsets[0] + ir::size_of(fields[0]) : plan.item_bytes;
}

void set_threads(Plan& plan, const Limits& limits, std::size_t wanted) {
  const std::size_t threads = std::min(wanted, std::bit_floor(limits.threads_per_block));
  plan.has_exchange = limits.lanes != 0 && threads >= limits.lanes;
  plan.lanes = plan.has_exchange ? limits.lanes : threads;
  plan.warps = std::min(threads / plan.lanes, plan.lanes);
  plan.is_single_pass &= plan.has_exchange;
}

/// Shrinks the plan until its shared memory fits: first what costs least.
void fit_shared_memory(Plan& plan, const Limits& limits) {
  while (plan.shared_bytes(plan.places) > limits.shared_bytes_per_block) {
    if (plan.places > 2) {
      --plan.places;
    } else if (plan.items > 1) {
      plan.items /= 2;
    } else if (plan.threads() > 1) {
      set_threads(plan, limits, plan.threads() / 2);
      plan.tile_lines = std::min(plan.tile_lines, plan.warps);
    } else {
      throw Error(Errc::unsupported,
                  fmt::format("an accumulator of {} bytes does not fit in this device's {} bytes of shared memory; use "
                              "fewer or narrower fields",
                              plan.accumulator_bytes, limits.shared_bytes_per_block));
    }
  }
}

std::size_t fit_batch(const Plan& plan, std::size_t wanted) {
  const auto tree_bytes = [&](std::size_t tiles) {
    const std::size_t nodes = tiles + (MOST_TREE_LEVELS - 1) * std::max(tiles / plan.lanes, plan.lanes);
    return nodes * plan.accumulator_words() * sizeof(u64);
  };
  while (wanted > plan.lanes && tree_bytes(wanted) > SCRATCH_BYTES - SCRATCH_TREE) wanted /= 2;
  return wanted;
}

/// Each function takes a plan with the facts that all kernels share, and fills in the rest.
class Planner {
 public:
  Planner(const ir::Program& program, const Limits& limits, const Tuning& tuning)
      : limits_(limits),
        tuning_(tuning),
        in_(program, input_streams(program)),
        out_(program, output_streams(program)),
        writes_vectors_(out_.is_aligned && slots_used(program, program.store, ir::Role::scatter).empty()) {}

  [[nodiscard]] Plan for_map(Plan plan, std::size_t operations) const {
    set_threads(plan, limits_, tuning_.map_threads);
    // Memory does not bound a long function, and each copy of it would be slow to compile.
    if (operations > kLongFunction) return plan;
    const std::size_t widest = std::max(in_.widest, out_.widest) == 0 ? 4 : std::max(in_.widest, out_.widest);
    plan.input_group = plan.output_group = writes_vectors_ ? fitting(kVectorBytes, widest) : 1;
    plan.map_groups = fitting(tuning_.map_bytes, widest * plan.input_group);
    return plan;
  }

  /// Where whole blocks work together, on spans or on tiles of up to `columns` lines.
  [[nodiscard]] Plan for_blocks(Plan plan, std::uint64_t columns) const {
    // A wide accumulator needs all the registers that it can get.
    if (plan.accumulator_words() <= 4) plan.blocks = plan.is_scan() ? tuning_.scan_blocks : tuning_.reduce_blocks;
    set_threads(plan, limits_, plan.is_scan() ? tuning_.scan_threads : tuning_.reduce_threads);
    plan.input_group = std::min(fitting(kVectorBytes, in_.widest == 0 ? plan.item_bytes : in_.widest),
                                fitting(tuning_.scan_bytes, plan.item_bytes));
    if (plan.is_scan()) {
      shape_tiles(plan, columns);
    } else {
      fit_shared_memory(plan, limits_);
    }
    const std::size_t leaf_bytes = std::max({in_.bytes * plan.input_group, plan.accumulator_bytes, kVectorBytes});
    // Tuples need the registers for their nodes.
    plan.span_loads = fitting(tuning_.reduce_bytes, leaf_bytes * (plan.field_offsets.size() > 1 ? 2 : 1));
    plan.most_spans = std::min(tuning_.spans, fitting(SCRATCH_TREE - SCRATCH_TOTALS, 4 * plan.accumulator_words()));
    return plan;
  }

  /// Teams, unless tiles would save a scan a pass over memory, or the many exchanges that single items take.
  [[nodiscard]] Plan for_lines(const Plan& shared, const backend::Lines& lines) const {
    Plan teams = for_teams(shared, lines);
    if (!shared.is_single_pass || !teams.team.walks) return teams;
    if (!shared.is_scan()) {
      const std::uint64_t bytes = lines.length * std::max(in_.bytes, shared.accumulator_bytes);
      if (shared.layout != ir::Layout::rows || !teams.team.has_levels || bytes > kMostRowBytes) return teams;
      const Plan blocks = for_row_blocks(shared, bytes);
      return blocks.is_single_pass ? blocks : teams;
    }
    Plan tiles = for_blocks(shared, lines.stride);
    const bool is_loose = shared.layout == ir::Layout::rows && teams.team.leaf == 1;
    const bool is_better = teams.team.has_levels ? 2 * lines.length > tiles.tile_items()
                                                 : is_loose && lines.length > 2 * tiles.tile_items();
    const bool has_tickets = pieces(lines.length, tiles.tile_items()) * lines.count < INT32_MAX;
    return tiles.is_single_pass && is_better && has_tickets ? tiles : teams;
  }

 private:
  void shape_tiles(Plan& plan, std::uint64_t columns) const {
    // A round has a high fixed cost, so a tile may be half as large again, and then takes the room of a place.
    const bool is_loose = columns > 1 || plan.marking != ir::Marking::none;
    plan.items = std::min({fitting(tuning_.scan_bytes * 3 / 2, plan.item_bytes), fitting(tuning_.scan_bytes, in_.bytes),
                           tuning_.scan_items, is_loose ? kMostLooseItems : SIZE_MAX});
    plan.places = plan.is_single_pass ? tuning_.places : 1;
    // Columns need the room too: as first-level cache, for their many short loads.
    if (columns > 1 || plan.items * plan.item_bytes > tuning_.scan_bytes)
      plan.places = std::min<std::size_t>(plan.places, 2);
    plan.tile_lines = std::min({std::bit_ceil(columns), tuning_.tile_lines, plan.warps});
    fit_shared_memory(plan, limits_);
    if (tuning_.clerks != 0 && columns == 1) add_clerks(plan);
    // A scan leaves little of the first-level cache to gather loose items from, so lanes read single words.
    if (!in_.is_aligned) plan.input_group = fitting(4, in_.widest);
    plan.input_group = columns > 1 ? 1 : std::min(plan.input_group, plan.items);
    if (writes_vectors_ && out_.widest != 0)
      plan.output_group = std::min(fitting(kVectorBytes, out_.widest), plan.items);
    plan.batch_tiles = fit_batch(plan, tuning_.batch_tiles);
  }

  [[nodiscard]] Plan for_row_blocks(const Plan& shared, std::uint64_t bytes) const {
    const Plan plan = for_blocks(shared, 1);
    const Plan merged = in_fewer_blocks(plan);
    return bytes > kMostRowBytes / 4 && plan.blocks > 1 && fits(merged) ? merged : plan;
  }

  /// The same threads on a multiprocessor, in half as many blocks.
  static Plan in_fewer_blocks(Plan plan) {
    plan.warps *= 2;
    plan.blocks = std::max<std::size_t>(plan.blocks / 2, 1);
    return plan;
  }

  [[nodiscard]] bool fits(const Plan& plan) const {
    return plan.warps <= plan.lanes && plan.block_threads() <= limits_.threads_per_block &&
           plan.shared_bytes(plan.places) <= limits_.shared_bytes_per_block;
  }

  /// They need a third place, as each takes a round.
  void add_clerks(Plan& plan) const {
    if (plan.places < 3) return;
    Plan staffed = plan;
    staffed.has_clerks = true;
    // Wide items make a tile short, and the clerks slow.
    const Plan merged = in_fewer_blocks(staffed);
    if (plan.items < kMostLooseItems && plan.accumulator_words() <= 8 && fits(merged)) {
      plan = merged;
    } else if (fits(staffed)) {
      plan = staffed;
    }
  }

  [[nodiscard]] Plan for_teams(Plan plan, const backend::Lines& lines) const {
    set_threads(plan, limits_, tuning_.team_threads);
    plan.team.lanes = 1;
    fit_shared_memory(plan, limits_);

    // A group must not straddle two rows, which only an aligned stream rules out.
    const std::size_t widest = std::max(in_.widest, plan.is_scan() ? out_.widest : 0);
    const bool has_groups = widest != 0 && in_.is_aligned && (!plan.is_scan() || writes_vectors_);
    const std::size_t items =
        std::min(fitting(tuning_.team_bytes, std::max(plan.accumulator_bytes, in_.bytes)), kMostLooseItems);
    plan.input_group = has_groups ? std::min(fitting(kVectorBytes, widest), items) : 1;
    plan.output_group = plan.is_scan() ? plan.input_group : 1;

    TeamPlan& team = plan.team;
    const std::uint64_t padded = std::bit_ceil(lines.length);
    // The first-level cache gathers a lane's loose items, which saves exchanges. It does not do so for stores.
    team.leaf =
        plan.is_scan() ? plan.input_group : std::max(plan.input_group, std::min({std::size_t{4}, items, padded}));
    const std::size_t leaves = std::max<std::size_t>(padded / team.leaf, 1);
    const std::size_t most_steps = items / team.leaf;
    const std::size_t wanted =
        lines.stride > 1
            ? plan.lanes / std::bit_ceil(lines.stride)
            : std::max(leaves / most_steps, fitting(tuning_.team_run, team.leaf * std::max<std::size_t>(widest, 4)));
    team.lanes = std::clamp<std::size_t>(wanted, 1, std::min({leaves, plan.lanes, tuning_.team_lanes}));
    team.steps = std::min(leaves / team.lanes, most_steps);
    team.lines = std::min<std::size_t>(most_steps / team.steps, 8);
    team.walks = lines.length > team.round();
    const bool fills_device = lines.count * team.lanes >= tuning_.team_fill * limits_.multiprocessors;
    team.has_levels = lines.length > (fills_device ? team.round() << MOST_ROUND_BITS : short_span(team));
    // A reduce keeps no items while it loads, except that loose ones in several levels each need an address.
    const bool is_light = !plan.is_scan() && (has_groups || !team.has_levels);
    if (plan.accumulator_words() <= 4)
      plan.blocks = tuning_.team_blocks * (is_light && plan.accumulator_words() == 1 ? 2 : 1);
    return plan;
  }

  const Limits& limits_;
  const Tuning& tuning_;
  Side in_;
  Side out_;
  /// Lanes that write single items must be neighbours, or each write would fill only part of a sector.
  bool writes_vectors_;
};

}  // namespace

std::size_t Plan::control_bytes() const {
  std::size_t digits = sums_up_spans() ? (1 + warps) * MOST_DIGITS : tile_lines * MOST_DIGITS + 1;
  if (has_teams()) digits = threads() * (MOST_ROUND_BITS + 1) + 2;
  const std::size_t accumulators = (has_exchange ? 0 : lanes) + digits + places * (warps + tile_lines) +
                                   2 * (has_clerks ? places * warps : tile_lines);
  return round_up(4 * (accumulators * accumulator_words() + places + KEPT_TICKETS + 4) + 2 * warps * list_items(), 128);
}

// Enough for one pass where half of the items are kept, and small enough to leave room for the places.
std::size_t Plan::list_items() const { return marking == ir::Marking::ranks ? pieces(lanes * items * 3, 4) : 0; }

std::size_t Plan::gap_bytes() const {
  return !std::has_single_bit(item_bytes) && items * item_bytes % 32 == 0 ? 16 : 0;
}

std::size_t Plan::place_bytes() const {
  if (!has_tiles()) return 0;
  const std::size_t flag_bytes = marking == ir::Marking::none ? 0 : round_up(4 * threads(), 128);
  return round_up(threads() * (items * item_bytes + gap_bytes()), 128) + flag_bytes;
}

std::size_t Plan::shared_bytes(std::size_t places_used) const {
  return kind == ir::Kind::map ? 0 : control_bytes() + places_used * place_bytes();
}

std::vector<std::size_t> input_streams(const ir::Program& program) {
  return slots_used(program, program.kind == ir::Kind::map ? program.store : program.load, ir::Role::read);
}

std::vector<std::size_t> output_streams(const ir::Program& program) {
  return slots_used(program, program.store, ir::Role::write);
}

Plan make_plan(const ir::Program& program, const Limits& limits, const Tuning& tuning, const backend::Lines& lines) {
  const auto is_wide_atomic = [](const ir::Node& node) {
    return node.op == ir::Op::atomic_add && ir::size_of(node.type) == 8;
  };
  if (!limits.has_wide_atomics && std::ranges::any_of(program.store.nodes, is_wide_atomic)) {
    throw Error(Errc::unsupported,
                "this device has no 64-bit atomics; use a buffer of 32-bit integers, or another device");
  }
  Plan plan;
  plan.kind = program.kind;
  plan.layout = program.layout;
  plan.marking = program.marking;
  plan.has_addresses = limits.has_addresses;
  plan.is_single_pass = limits.blocks_cooperate && tuning.two_pass == 0;
  plan.word_count = std::max<std::size_t>(2 * program.slots.size() + program.arguments, 1);
  const std::size_t parameter_bytes = sizeof(Header) + 8 * (plan.word_count + program.slots.size() + 4);
  plan.words_are_spilled = plan.word_count > kMostParameterWords || parameter_bytes > limits.parameter_bytes;
  pack_fields(plan, program.fields);

  const Planner planner(program, limits, tuning);
  if (plan.kind == ir::Kind::map) return planner.for_map(plan, program.store.nodes.size());
  return plan.layout == ir::Layout::whole ? planner.for_blocks(plan, 1) : planner.for_lines(plan, lines);
}

}  // namespace upsweep::gpu
