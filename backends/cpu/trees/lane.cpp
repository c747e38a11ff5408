#include "cpu/trees/lane.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace upsweep::cpu {
namespace {

constexpr std::size_t kLine = 64;

std::size_t round_up(std::size_t count, std::size_t unit) { return (count + unit - 1) / unit * unit; }

/// How many items a pass may touch.
std::size_t reach(std::size_t width, std::size_t length, std::size_t stride, std::size_t item_bytes) {
  const std::size_t lanes = kLaneVectorBytes / item_bytes;
  return (stride == 1 ? round_up(width, lanes) : width) * length + lanes;
}

}  // namespace

LaneTree::LaneTree(Accumulators& accumulators, const Plan& plan)
    : accumulators_(accumulators),
      kernel_(accumulators.kernel()),
      plan_(plan),
      lines_(plan.launch.lines),
      item_bytes_(kernel_.fields[0].item_bytes),
      room_(round_up(reach(plan.width, std::min<std::uint64_t>(lines_.length, rows()), lines_.stride, item_bytes_),
                     kLine)),
      loaded_(accumulators.allocate(room_)),
      results_(accumulators.allocate(2 * room_)),
      start_(accumulators.start()),
      neutral_(accumulators.neutral()),
      most_tiles_(std::min(plan.chunk(), lines_.length) / rows()),
      totals_(accumulators.allocate(most_tiles_ * plan.width + kLaneVectorBytes)),
      coarse_(accumulators.allocate((most_tiles_ + 1) * plan.width + kLaneVectorBytes)),
      upper_(accumulators, most_tiles_, plan.chunk_height - plan.pass_height, plan.width) {}

bool LaneTree::reduce_alone(const Piece& piece) {
  if (is_tall()) return false;
  Pass pass = load(piece, 0, piece.inputs, true);
  pass.start = address(start_);
  kernel_.fused.lanes.reduce(pass, traffic_);
  accumulators_.store(piece.line, piece.width, results_);
  return true;
}

void LaneTree::append(TotalStack& stack, const Piece& piece) {
  for (std::size_t at = 0; at < piece.inputs;) {
    const std::size_t length = std::min<std::uint64_t>(rows(), std::bit_floor(piece.inputs - at));
    total(piece, at, length, results_);
    stack.push(static_cast<unsigned>(std::countr_zero(length)), results_);
    at += length;
  }
}

void LaneTree::finish_and_take(const Piece& current, const Piece& next) {
  for (std::size_t at = 0; at < std::max(current.outputs, next.inputs); at += rows()) {
    if (at < current.outputs) finish_tile(current, at);
    if (at + rows() <= next.inputs) total(next, at, rows(), totals_ + at / rows() * next.width);
  }
  if (next.width == 0) drain();
}

void LaneTree::close(const Piece& piece, Columns total) {
  if (!is_tall()) return;
  upper_.rise(totals_, piece.inputs / rows(), &total, piece.width);
}

void LaneTree::descend(const Piece& /*piece*/, Columns bounds, bool has_first) {
  if (!is_tall()) return;
  upper_.descend(bounds, has_first, coarse_);
}

Pass LaneTree::load(const Piece& piece, std::size_t at, std::size_t length, bool is_first_time) {
  const std::uint64_t first = piece.index + at * lines_.stride;
  const std::size_t count = piece.width * length;
  const std::size_t blocks = piece.width / lines_.stride;
  Pass pass{address(loaded_),
            address(results_),
            address(neutral_),
            address(neutral_),
            blocks,
            length,
            lines_.stride,
            is_tall() && ir::stores_each_item(kernel_.kind)};
  const std::uint64_t after = lines_.count * lines_.length - first;
  // What a pass reads past the tile belongs to the buffer, and reaches no result.
  if (kernel_.plain_input && reach(piece.width, length, lines_.stride, item_bytes_) <= after) {
    pass.items = accumulators_.plain_item(*kernel_.plain_input, first);
    if (is_first_time) {
      const std::size_t least = !ir::stores_each_item(kernel_.kind) ? 2 * kPrefetchWindow / item_bytes_ : 0;
      const auto item = [&](std::uint64_t offset) {
        return accumulators_.plain_item(*kernel_.plain_input, first + std::min(after, std::max(count, least) + offset));
      };
      traffic_.ahead = item(0);
      traffic_.ahead_end = item(count);
    }
    return pass;
  }

  // The lines' last items may be ones that must not be loaded.
  const std::size_t run = piece.inputs < at + length ? (length - 1) * lines_.stride : count;
  for (std::size_t block = 0; block < count; block += run == count ? count : length * lines_.stride) {
    for (std::size_t done = 0; done < run; done += plan_.tile) {
      const std::size_t part = std::min(plan_.tile, run - done);
      if (is_first_time) accumulators_.prefetch(first + block + done + kernel_.tile, part);
      accumulators_.copy(accumulators_.load(first + block + done, part), loaded_ + block + done, part);
    }
  }
  return pass;
}

void LaneTree::total(const Piece& piece, std::size_t at, std::size_t length, Columns out) {
  Pass pass = load(piece, at, length, true);
  pass.results = address(out);
  kernel_.fused.lanes.reduce(pass, traffic_);
}

void LaneTree::finish_tile(const Piece& piece, std::size_t at) {
  const std::size_t length = std::min<std::uint64_t>(rows(), piece.outputs - at);
  const Columns before = is_tall() ? coarse_ + at / rows() * piece.width : start_;
  Pass pass = load(piece, at, length, !is_tall());
  const Columns results = results_ + ++turn_ % 2 * room_;
  pass.results = address(results);
  pass.start = address(before);
  pass.first = address(piece.position + at == 0 ? accumulators_.seed() : before);
  kernel_.fused.lanes.scan(pass, traffic_);
  // A whole tile may end larger blocks, of which the pass knows nothing.
  if (ir::is_inclusive(kernel_.kind) && length == rows())
    accumulators_.copy(before + piece.width, results + (length - 1) * piece.width, piece.width);
  store(piece.index + at * lines_.stride, length * piece.width, results);
}

void LaneTree::store(std::uint64_t first, std::size_t count, Columns results) {
  if (!kernel_.plain_output || accumulators_.context().streaming == nullptr) {
    for (std::size_t done = 0; done < count; done += plan_.tile)
      accumulators_.store(first + done, std::min(plan_.tile, count - done), results + done);
    return;
  }
  drain();
  std::byte* const to = accumulators_.plain_item(*kernel_.plain_output, first);
  const std::size_t head = std::min(count * item_bytes_, -reinterpret_cast<std::uintptr_t>(to) % kLine);
  if (head != 0) std::memcpy(to, address(results), head);
  traffic_.from = address(results) + head;
  traffic_.to = to + head;
  traffic_.to_end = to + count * item_bytes_;
}

void LaneTree::drain() {
  if (traffic_.to == traffic_.to_end) return;
  accumulators_.context().streaming(traffic_.to, traffic_.from,
                                    static_cast<std::size_t>(traffic_.to_end - traffic_.to));
  traffic_.to = traffic_.to_end;
}

}  // namespace upsweep::cpu
