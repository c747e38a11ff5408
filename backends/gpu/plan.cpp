#include "gpu/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <upsweep/error.hpp>

namespace upsweep::gpu {
namespace {

constexpr std::size_t kVectorBytes = 16;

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
      bytes += ir::size_of(program.slots[s].type);
      widest = std::max(widest, ir::size_of(program.slots[s].type));
      is_aligned &= program.slots[s].aligned;
    }
  }

  std::size_t bytes = 0;
  std::size_t widest = 0;
  bool is_aligned = true;
};

/// Lays the fields out from the widest down, so that none straddles a word.
void pack_fields(Plan& plan, const std::vector<ir::Type>& fields) {
  plan.field_offsets.resize(fields.size());
  for (std::size_t size = 8; size != 0; size /= 2) {
    for (std::size_t f = 0; f < fields.size(); ++f) {
      if (ir::size_of(fields[f]) != size) continue;
      plan.field_offsets[f] = plan.accumulator_bytes;
      plan.accumulator_bytes += size;
    }
  }
  if (plan.accumulator_bytes > 2) plan.accumulator_bytes = round_up(plan.accumulator_bytes, 4);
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
    } else if (plan.is_scan() && plan.items > 1) {
      plan.items /= 2;
    } else if (plan.threads() > 1) {
      set_threads(plan, limits, plan.threads() / 2);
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

}  // namespace

std::size_t Plan::control_bytes() const {
  const std::size_t accumulators =
      (has_exchange ? 0 : lanes) + (sums_up_spans() ? (warps + 1) * MOST_DIGITS : 2) + places * warps + 2;
  return round_up(4 * (accumulators * accumulator_words() + places + 5), 128);
}

std::size_t Plan::place_bytes() const { return is_scan() ? round_up(tile_items() * accumulator_bytes, 128) : 0; }

std::size_t Plan::shared_bytes(std::size_t places_used) const {
  return kind == ir::Kind::map ? 0 : control_bytes() + places_used * place_bytes();
}

std::vector<std::size_t> input_streams(const ir::Program& program) {
  return slots_used(program, program.kind == ir::Kind::map ? program.store : program.load, ir::Role::read);
}

std::vector<std::size_t> output_streams(const ir::Program& program) {
  return slots_used(program, program.store, ir::Role::write);
}

Plan make_plan(const ir::Program& program, const Limits& limits, const Tuning& tuning) {
  const auto is_wide_atomic = [](const ir::Node& node) {
    return node.op == ir::Op::atomic_add && ir::size_of(node.type) == 8;
  };
  if (!limits.has_wide_atomics && std::ranges::any_of(program.store.nodes, is_wide_atomic)) {
    throw Error(Errc::unsupported,
                "this device has no 64-bit atomics; use a buffer of 32-bit integers, or another device");
  }
  Plan plan;
  plan.kind = program.kind;
  plan.is_single_pass = limits.blocks_cooperate && tuning.two_pass == 0;
  plan.word_count = std::max<std::size_t>(2 * program.slots.size() + program.arguments, 1);
  const std::size_t parameter_bytes = sizeof(Header) + 8 * (plan.word_count + program.slots.size() + 4);
  plan.words_are_spilled = plan.word_count > kMostParameterWords || parameter_bytes > limits.parameter_bytes;

  const Side in(program, input_streams(program));
  const Side out(program, output_streams(program));
  // Lanes that write single items must be neighbours, or each write would fill only part of a sector.
  const bool writes_vectors = out.is_aligned && slots_used(program, program.store, ir::Role::scatter).empty();

  if (plan.kind == ir::Kind::map) {
    set_threads(plan, limits, tuning.map_threads);
    const std::size_t widest = std::max(in.widest, out.widest) == 0 ? 4 : std::max(in.widest, out.widest);
    plan.input_group = plan.output_group = writes_vectors ? kVectorBytes / widest : 1;
    plan.map_groups = fitting(tuning.map_bytes, widest * plan.input_group);
    return plan;
  }

  pack_fields(plan, program.fields);
  // A wide accumulator needs all the registers that it can get.
  if (plan.accumulator_words() <= 4) plan.blocks = plan.is_scan() ? tuning.scan_blocks : tuning.reduce_blocks;
  set_threads(plan, limits, plan.is_scan() ? tuning.scan_threads : tuning.reduce_threads);
  plan.input_group = std::min(fitting(kVectorBytes, in.widest == 0 ? plan.accumulator_bytes : in.widest),
                              fitting(tuning.scan_bytes, plan.accumulator_bytes));
  if (plan.is_scan()) {
    plan.items = std::min(fitting(tuning.scan_bytes, std::max(plan.accumulator_bytes, in.bytes)), tuning.scan_items);
    plan.places = plan.is_single_pass ? tuning.places : 1;
  }
  fit_shared_memory(plan, limits);
  if (plan.is_scan()) {
    // A scan leaves little of the first-level cache to gather loose items from, so lanes read single words.
    if (!in.is_aligned) plan.input_group = fitting(4, in.widest);
    plan.input_group = std::min(plan.input_group, plan.items);
    if (writes_vectors && out.widest != 0) plan.output_group = std::min(kVectorBytes / out.widest, plan.items);
    plan.batch_tiles = fit_batch(plan, tuning.batch_tiles);
  }
  const std::size_t leaf_bytes = std::max({in.bytes * plan.input_group, plan.accumulator_bytes, kVectorBytes});
  plan.span_loads = fitting(tuning.reduce_bytes, leaf_bytes);
  plan.most_spans = std::min(tuning.spans, fitting(SCRATCH_TREE - SCRATCH_TOTALS, 4 * plan.accumulator_words()));
  return plan;
}

}  // namespace upsweep::gpu
