#include "cpu/kernel.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "ir/evaluate.hpp"
#include "ir/operator.hpp"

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
  if (function.nodes.size() != length) return std::nullopt;
  const ir::Node& last = function.nodes.back();
  if (!ir::has_slot(last.op) || last.shift != 0) return std::nullopt;
  const ir::Slot& slot = program.slots[last.number];
  return ir::is_stream(slot.role) && !slot.reversed && !slot.has_members ? std::optional<std::size_t>(last.number)
                                                                         : std::nullopt;
}

}  // namespace

Kernel::Kernel(ir::Program lowered)
    : program(std::move(lowered)),
      kind(program.kind),
      seed(program.seed),
      init(program.init, program.slots),
      load(program.load, program.slots),
      combine(program.combine, program.slots),
      store(program.store, program.slots) {
  for (const ir::Type type : program.fields) {
    fields.push_back(moves_for(type));
    accumulator_bytes += ir::size_of(type);
  }
  for (const ir::Slot& slot : program.slots) {
    if (slot.role == ir::Role::read) input_bytes += slot.item_bytes;
    if (slot.role == ir::Role::write) output_bytes += slot.item_bytes;
  }
  if (program.builtin) builtin = arithmetic_step(*program.builtin, program.fields[0], program.fields[0]);
  if (program.builtin) fused = fused_steps(*program.builtin, program.fields[0], ir::is_inclusive(kind));
  if (program.builtin && fused.granule != 0) {
    neutral = neutral_of(*program.builtin, program.fields[0]);
    plain_input = lone_stream(program, program.load, 1);
    plain_output = lone_stream(program, program.store, 2);  // the parameter, and its store
  }
  promotion.is_possible = load.loops.is_worth_compiling || store.loops.is_worth_compiling || compiles_operator();
  compiles_tree = compiles_operator() && combine.loops.is_one_vector_loop() && combine.node_count <= kMostTreeNodes &&
                  accumulator_bytes <= kMostTreeBytes;

  direct = direct_steps(*this);
  cost = cost_of(*this);

  const std::size_t tree_bytes =
      fused.granule != 0 ? accumulator_bytes : 4 * accumulator_bytes + combine.bytes_per_item / 2;
  const std::size_t hot_bytes = 1 + input_bytes + load.bytes_per_item + tree_bytes + store.bytes_per_item;
  tile = std::clamp(std::bit_floor(kTileBytes / hot_bytes), compiles_tree ? 2 * kNativeGranule : kSmallestTile,
                    kLargestTile);
  const std::size_t chunk_items = kChunkBytes / std::max({input_bytes, accumulator_bytes, std::size_t{2}});
  chunk_height = static_cast<unsigned>(std::countr_zero(std::max(kStreams * tile, std::bit_floor(chunk_items))));
}

}  // namespace upsweep::cpu
