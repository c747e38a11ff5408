#include "cpu/kernel.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/narrow_tests.hpp"
#include "cpu/ranks/ranking.hpp"
#include "ir/evaluate.hpp"
#include "ir/operator.hpp"
#include "ir/strided.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kTileBytes = 32 << 10;
constexpr std::size_t kSmallestTile = 64;
constexpr std::size_t kLargestTile = 1024;
constexpr std::size_t kChunkBytes = 128 << 10;
/// The native tree has a dozen copies of the operator, and 512 accumulators on the stack. A larger operator hardly
/// notices the cost of a call for each level.
constexpr std::size_t kMostTreeNodes = 64;
constexpr std::size_t kMostTreeBytes = 32;

std::optional<std::uint64_t> neutral_of(ir::Op op, ir::Type type) {
  // +0.0 is the identity of a sum, but adding it would turn -0.0 into +0.0.
  if (op == ir::Op::add) return ir::evaluate(ir::Op::negate, type, type, {0});
  return ir::identity_of(op, type);
}

/// The slot, if the function is `length` nodes that end in an access to a forward stream.
std::optional<std::size_t> lone_stream(const ir::Program& program, const ir::Function& function, std::size_t length) {
  if (function.nodes.size() != length || !is_forward_stream(program, function.nodes.back())) return std::nullopt;
  return function.nodes.back().number;
}

/// Whether the step is no branch, and touches only its item's own places.
bool is_straight_step(const Routine::Step& step) {
  return !is_scalar(step) && step.node.shift == 0 && step.node.op != ir::Op::when;
}

bool is_straight(const Routine& routine) { return std::ranges::all_of(routine.varying, is_straight_step); }

/// Whether it is also short, and can share a vector loop with others. See also part_member_writes.
bool can_inline(const Routine& routine) {
  const auto stores_member = [](const Routine::Step& step) {
    return step.node.op == ir::Op::store && step.stride != step.moves.item_bytes;
  };
  return is_straight(routine) && routine.node_count <= kMostTreeNodes &&
         std::ranges::none_of(routine.varying, stores_member);
}

bool is_light(const Routine& routine, std::size_t fields) {
  constexpr std::size_t kMostNodesForAField = 8;
  return is_straight(routine) && routine.node_count <= std::min(kMostNodesForAField * fields, 3 * kMostTreeNodes);
}

bool suits_groups(const Kernel& kernel) {
  const ir::Program& program = kernel.program;
  const std::size_t fields = program.fields.size();
  const bool has_structs = fields > 2 && std::ranges::any_of(program.slots, &ir::Slot::has_members);
  return ir::combines(kernel.kind) && kernel.compiles_operator() && program.layout != ir::Layout::columns &&
         program.marking == ir::Marking::none && kernel.accumulator_bytes > (has_structs ? 8 : kMostTreeBytes) &&
         is_light(kernel.load, fields) && is_light(kernel.combine, fields) &&
         (!ir::stores_each_item(kernel.kind) || is_light(kernel.store, fields));
}

/// Whether a reduce of segments by a common operator has a short `load` that gathers, and has no other scalar step.
bool suits_native_segments(const Kernel& kernel) {
  constexpr std::size_t kMostNodes = 16;  // the compiler gets 31 copies
  const auto gathers = [](const Routine::Step& step) {
    return step.action == Routine::Action::gather && ir::can_fault(step.node);
  };
  const auto is_simple = [&](const Routine::Step& step) { return gathers(step) || is_straight_step(step); };
  return has_segments(kernel) && !ir::stores_each_item(kernel.kind) && kernel.ragged.scan != nullptr &&
         kernel.load.node_count <= kMostNodes && !kernel.load.within_leg &&
         std::ranges::any_of(kernel.load.varying, gathers) && std::ranges::all_of(kernel.load.varying, is_simple);
}

ir::Program rewritten(ir::Program program) {
  ir::stream_strided_slots(program, ir::Strided::across);
  program.load = with_narrow_tests(program.load);
  program.store = with_narrow_tests(program.store);
  return with_ranks_as_indices(without_plain_count(std::move(program)));
}

FusedSteps fused_steps_of(const ir::Program& program) {
  if (!program.builtin || !ir::combines(program.kind)) return {};
  return fused_steps(*program.builtin, program.fields[0], ir::is_inclusive(program.kind));
}

/// The fused steps are better at reading memory, and a fold at items that are in the cache.
std::optional<AnyOrder> any_order_of(const ir::Program& program, const FusedSteps& fused, bool is_stage) {
  std::optional<AnyOrder> way = AnyOrder::of(program, is_stage);
  return way && !is_stage && fused.granule != 0 && way->stream && !way->narrows ? std::nullopt : way;
}

std::vector<Kernel::Across> streams_across(const ir::Program& program) {
  std::vector<Kernel::Across> streams;
  for (std::size_t s = 0; s < program.slots.size(); ++s) {
    if (program.has_place(s)) streams.push_back({s, {program.places[s], program.slots}});
  }
  return streams;
}

}  // namespace

Kernel::Kernel(ir::Program lowered, bool is_stage)
    : program(rewritten(std::move(lowered))),
      kind(program.kind),
      seed(program.seed),
      init(program.init, program.slots),
      load(program.load, program.slots),
      combine(program.combine, program.slots),
      store(program.store, program.slots),
      order(program.order, program.slots),
      load_second(program.load_second, program.slots),
      offset(program.offset, program.slots),
      tally(program.tally, program.slots),
      count(program.count, program.slots),
      fused(fused_steps_of(program)),
      any_order(any_order_of(program, fused, is_stage)),
      flat_load(any_order ? any_order->load : ir::Function(), program.slots),
      ordering(program),
      binning(program),
      added(added_slots(program)) {
  for (const ir::Type type : program.fields) {
    fields.push_back(moves_for(type));
    accumulator_bytes += ir::size_of(type);
  }
  for (const ir::Slot& slot : program.slots) {
    if (slot.role == ir::Role::read) input_bytes += slot.item_bytes;
    if (slot.role == ir::Role::write) output_bytes += slot.item_bytes;
  }
  across = streams_across(program);
  if (program.builtin && ir::combines(kind)) {
    builtin = arithmetic_step(*program.builtin, program.fields[0], program.fields[0]);
    ragged = ragged_steps(*program.builtin, program.fields[0]);
  }
  if (program.builtin && fused.granule != 0) {
    neutral = neutral_of(*program.builtin, program.fields[0]);
    plain_input = lone_stream(program, program.load, 1);
    plain_output = lone_stream(program, program.store, 2);  // the parameter, and its store
  }
  if (ir::orders(kind) && fields.size() == 1) plain_input = lone_stream(program, program.load, 1);
  const bool skips_load = is_flat() || binning.stream;
  promotion.is_possible = (load.is_worth_compiling() && !skips_load) || store.is_worth_compiling() ||
                          compiles_operator() || compiles_offset() || order.is_worth_compiling() ||
                          load_second.is_worth_compiling() || flat_load.is_worth_compiling();
  compiles_tree = compiles_operator() && combine.loops.is_one_vector_loop() && combine.node_count <= kMostTreeNodes &&
                  accumulator_bytes <= kMostTreeBytes;
  compiles_strips = ir::combines(kind) && program.layout == ir::Layout::columns && promotion.is_possible &&
                    std::max(accumulator_bytes, output_bytes) <= kMostTreeBytes && can_inline(load) &&
                    can_inline(combine) && (!ir::stores_each_item(kind) || can_inline(store));
  compiles_groups = suits_groups(*this);
  compiles_segments = suits_native_segments(*this);

  direct = direct_steps(*this);
  cost = cost_of(*this);

  const std::size_t tree_bytes = fused.granule != 0 || !ir::combines(kind)
                                     ? accumulator_bytes + order.bytes_per_item
                                     : 4 * accumulator_bytes + combine.bytes_per_item / 2;
  const std::size_t hot_bytes = 1 + input_bytes + load.bytes_per_item + tree_bytes + store.bytes_per_item;
  tile = std::clamp(std::bit_floor(kTileBytes / hot_bytes), compiles_tree ? 2 * kNativeGranule : kSmallestTile,
                    kLargestTile);
  const std::size_t chunk_items =
      kChunkBytes / std::max({input_bytes, skips_load ? 0 : accumulator_bytes, std::size_t{2}});
  chunk_height = static_cast<unsigned>(std::countr_zero(std::max(kStreams * tile, std::bit_floor(chunk_items))));
}

Kernel::Kernel(Stages stages) : Kernel(std::move(stages.programs.back()), true) {
  passages = std::move(stages.passages);
  stages.programs.pop_back();
  for (ir::Program& earlier : stages.programs) {
    const Kernel& stage = *earlier_stages.emplace_back(std::make_unique<Kernel>(std::move(earlier), true));
    cost.interpreted += stage.cost.interpreted;
    cost.native += stage.cost.native;
    cost.is_even &= stage.cost.is_even;
  }
}

}  // namespace upsweep::cpu
