#include "gpu/schedules/histogram.hpp"

namespace upsweep::gpu {
namespace {

/// A cache starts afresh after this many items for each slot, as the busy cells may have changed.
constexpr std::size_t kItemsPerSlot = 32;
/// Fewer items for each slot are not worth clearing and flushing it.
constexpr std::size_t kFewestItemsPerSlot = 2;
/// Operations that take about as long as loading four bytes from the L2 cache.
constexpr std::size_t kWeightOfAWord = 8;

/// Whether it pays to take the bins in `parts`, each of which loads every item. Of several planes, few are busy, and a
/// cache holds those.
bool is_worth_splitting(const Problem& problem, std::size_t parts) {
  const ir::Program& program = problem.program;
  const std::size_t words = std::max(pieces(problem.in.bytes, 4), pieces(weight_of(program.load), kWeightOfAWord));
  return problem.lines.planes == 1 && parts * words <= problem.tuning.bin_parts && !load_gathers(program);
}

/// Whether each item adds 1.
bool counts(const ir::Program& program) {
  const ir::Node* value = &program.load.nodes[program.load.results.back()];
  while (value->op == ir::Op::to_integer) value = &program.load.nodes[value->operands[0]];
  return program.builtin == ir::Op::add && value->op == ir::Op::constant && value->bits() == 1;
}

/// How many counts share a word: the fewest that leave the fewest parts. With more, they would carry too often.
std::size_t packing(std::size_t cells, std::size_t words) {
  constexpr std::size_t kMost = 6;
  return std::max<std::size_t>(pieces(cells, pieces(cells, kMost * words) * words), 4);
}

}  // namespace

Histogram::Histogram(const Problem& problem)
    : plan_(problem, problem.tuning.bin_threads),
      op_(problem.program.builtin.value_or(ir::Op::add)),
      cell_bytes_(ir::size_of(problem.program.fields.back())),
      adds_wide_(problem.limits.has_wide_atomics),
      room_(std::min(problem.limits.shared_bytes_per_block, problem.tuning.bin_room)),
      loads_(fitting(problem.tuning.bin_bytes, std::max(problem.in.bytes, std::size_t{4}))),
      holds_back_(problem.lines.bins * problem.lines.planes * cell_bytes_ * std::min<std::size_t>(plan_.lanes, 32) >
                  room_) {
  const std::size_t cells = problem.lines.bins * problem.lines.planes;
  if (cells > room_ / cell_bytes_) {
    if (counts(problem.program)) packed_ = packing(cells, room_ / 4);
    const std::size_t parts = pieces(cells, cells_in_room());
    is_split_ = is_worth_splitting(problem, packed_ == 1 ? parts : parts * 4 / 3);  // a packed part takes longer
    is_cached_ = !is_split_;
    if (is_cached_) packed_ = 1;
  }
  plan_.blocks = problem.tuning.bin_blocks;
  const std::size_t terms = problem.program.fields.size() / 2;
  loads_ = std::min({loads_, kMostLooseItems, fitting(kMostWeight, weight_of(problem.program.load) + 16 * terms)});
  plan_.input_group = problem.in.widest == 0 ? 1 : std::min(fitting(kVectorBytes, problem.in.widest), loads_);
  loads_ /= plan_.input_group;
}

Recipe Histogram::recipe() const {
  const auto number = [](ir::Op op) { return static_cast<std::size_t>(op); };
  return {{"upsweep_histogram", "upsweep_clear_table"},
          {{"LOADS", loads_},
           {"CELL_WORDS", cell_bytes_ / 4},
           {"ADDS_WIDE", adds_wide_},
           {"MAY_SPLIT", is_split_},
           {"PACKED", packed_},
           {"IS_CACHED", is_cached_},
           {"CACHE_SLOTS", cache_slots()},
           {"HOLDS_BACK", holds_back_},
           {"OPERATOR", number(op_)},
           {"OP_ADD", number(ir::Op::add)},
           {"OP_MAX", number(ir::Op::max)},
           {"OP_OR", number(ir::Op::bit_or)},
           {"OP_XOR", number(ir::Op::bit_xor)}},
          {"histogram.h"}};
}

void Histogram::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  const std::uint64_t resident = launcher.resident_blocks();
  launcher.run(1, std::min(pieces(header.outputs, plan_.threads()), 8 * resident), 0);
  if (header.inputs == 0) return;

  const std::size_t batch = plan_.threads() * loads_ * plan_.input_group;
  header.pieces = is_split_ ? pieces(header.bins, cells_in_room()) : 1;
  const std::uint64_t groups = std::max<std::uint64_t>(resident / header.pieces, 1);
  const auto share_among = [&](std::uint64_t shares) {
    const std::uint64_t items = pieces(header.inputs, shares);
    return round_up(items, items < batch ? plan_.threads() : batch);
  };
  const std::uint64_t blocks = groups * header.pieces;
  header.capacity = share_among(blocks * pieces(header.inputs, blocks * kItemsPerSlot * cache_slots()));
  header.share = is_cached_ ? header.capacity : share_among(groups);
  std::size_t bytes = cache_slots() * (cell_bytes_ + 2);
  // Planes that are used together should not meet in the cache.
  header.pitch = header.bins <= cache_slots() / 2 ? header.bins : cache_slots() / 4 + 1;
  if (is_split_) {
    header.pitch = round_up(pieces(header.bins, header.pieces), packed_);
    header.copy_bits = 0;
    bytes = std::max(bytes, packed_ == 1 ? header.pitch * cell_bytes_ : header.pitch / packed_ * 4);
  } else if (!is_cached_) {
    const std::size_t slots = std::min(room_ / cell_bytes_, header.share / kFewestItemsPerSlot);
    header.copy_bits = static_cast<u64>(std::countr_zero(std::min<std::size_t>(fitting(slots, header.outputs), 32)));
    bytes = (header.outputs << header.copy_bits) * cell_bytes_;
  }
  launcher.run(kMainEntry, std::min(pieces(header.inputs, header.share), groups) * header.pieces, bytes);
}

}  // namespace upsweep::gpu
