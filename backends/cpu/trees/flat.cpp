#include "cpu/trees/flat.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "cpu/interpreter/tiles.hpp"
#include "ir/evaluate.hpp"

namespace upsweep::cpu {
namespace {

constexpr std::size_t kTileBytes = 32 << 10;

}  // namespace

std::size_t FlatTree::tile_of(const Kernel& kernel) {
  return std::clamp<std::size_t>(
      std::bit_floor(kTileBytes / (1 + kernel.input_bytes + kernel.flat_load.bytes_per_item)), 64, 8192);
}

FlatTree::FlatTree(Accumulators& accumulators, const Plan& plan)
    : accumulators_(accumulators),
      kernel_(accumulators.kernel()),
      way_(*kernel_.any_order),  // NOLINT(bugprone-unchecked-optional-access): the plan has checked
      tile_(way_.stream && !way_.picks() ? SIZE_MAX / 2 : tile_of(kernel_)),
      lead_(way_.stream ? prefetch_lead(accumulators.context()) : 0),
      load_(kernel_.flat_load, accumulators.context().native.flat_load, accumulators.context(), accumulators.arena(),
            std::min<std::uint64_t>(tile_of(kernel_), plan.width * plan.launch.inputs)),
      totals_(accumulators.allocate(plan.width)),
      seeded_(accumulators.allocate(plan.width)),
      winners_(accumulators.arena().take<std::uint32_t>(plan.width)) {}

bool FlatTree::reduce_alone(const Piece& piece) {
  if (piece.inputs == 0 || piece.inputs >= kernel_.chunk()) return false;
  piece.width == 1 ? total(piece.index, piece.inputs) : total_rows(piece);
  const bool has_init = kernel_.seed == ir::Seed::init;
  if (has_init) accumulators_.combine(accumulators_.seed(), totals_, seeded_, piece.width);
  accumulators_.store(piece.line, piece.width, has_init ? seeded_ : totals_);
  return true;
}

void FlatTree::append(TotalStack& stack, const Piece& piece) {
  for (std::uint64_t done = 0, block = 0; done < piece.inputs; done += block) {
    block = std::bit_floor(piece.inputs - done);
    total(piece.index + done, block);
    stack.push(static_cast<unsigned>(std::countr_zero(block)), totals_);
  }
}

std::uint64_t FlatTree::number(const ir::Node& node) const {
  const bool is_constant = node.op == ir::Op::constant;
  return ir::convert(is_constant ? node.bits() : accumulators_.context().launch.arguments[node.number], node.type,
                     ir::Type::u64);
}

void FlatTree::total(std::uint64_t first, std::uint64_t count) {
  for_each_tile(first, first + count, tile_, [&](std::uint64_t at, std::size_t items) {
    load_.run(at, items);
    if (!way_.picks()) {
      fold(0, items, at != first);
      return;
    }
    const std::byte* const best = at != first ? accumulators_.address(totals_, 0) : nullptr;
    winners_[0] = static_cast<std::uint32_t>(way_.extremes.of_line(load_.result(0), items, best));
    if (winners_[0] != items) keep_winners(at, 1);
  });
}

void FlatTree::total_rows(const Piece& piece) {
  load_.run(piece.index, piece.width * piece.inputs);
  if (way_.picks()) {
    way_.extremes.of_rows(load_.result(0), piece.inputs, piece.width, winners_);
    keep_winners(piece.index, piece.width);
  } else {
    for (std::size_t line = 0; line < piece.width; ++line) fold(line, piece.inputs, false);
  }
}

void FlatTree::keep_winners(std::uint64_t first, std::size_t lines) const {
  kernel_.fields[0].gather(load_.result(0), winners_, accumulators_.address(totals_, 0), lines);
  for (std::size_t f = 1; f < kernel_.fields.size(); ++f) {
    ir::with_type(kernel_.program.fields[f], [&]<class T>(T) {
      auto* const indices = reinterpret_cast<T*>(accumulators_.address(totals_, f));
      std::transform(winners_, winners_ + lines, indices, [=](std::uint32_t at) { return static_cast<T>(first + at); });
    });
  }
}

void FlatTree::fold(std::size_t line, std::size_t count, bool has_earlier) const {
  for (std::size_t f = 0; f < kernel_.fields.size(); ++f) {
    const AnyOrder::Field& field = way_.fields[f];
    const ir::Type type = kernel_.program.fields[f];
    const std::size_t item_bytes = ir::size_of(way_.load.nodes[way_.load.results[f]].type);
    std::uint64_t bits = field.fold(load_.result(f) + line * count * item_bytes, count, lead_);
    if (!field.choices.empty()) bits = bits * number(field.choices[0]) + (count - bits) * number(field.choices[1]);
    std::byte* const total = accumulators_.address(totals_ + line, f);
    if (has_earlier) {
      std::uint64_t earlier = 0;
      std::memcpy(&earlier, total, ir::size_of(type));
      bits = ir::evaluate(field.op, type, type, {earlier, bits});
    }
    std::memcpy(total, &bits, ir::size_of(type));
  }
}

}  // namespace upsweep::cpu
