#include "gpu/schedules/panels.hpp"

#include "ir/packing.hpp"

namespace upsweep::gpu {
namespace {

constexpr std::size_t kBanks = 32;
constexpr std::size_t kWordsInSector = 8;
constexpr std::size_t kMostStores = 8;
/// Of each line in a panel that looks back, which publishes a node of twice an item's size for it.
constexpr std::size_t kFewestItems = 32;
/// Lines that are no longer would leave too much of a long chunk empty.
constexpr std::size_t kShortLine = 256;
constexpr std::size_t kShortChunk = 8;

/// For `quotient` in kernels/panel.h.
u64 reciprocal(std::uint64_t divisor) { return pieces(u64{1} << 31, divisor); }

/// A kernel numbers its panels in 32 bits.
bool are_countable(const Problem& problem) {
  const backend::Lines& lines = problem.lines;
  return problem.program.layout == ir::Layout::whole ||
         (lines.length != 0 && lines.count != 0 && lines.count < UINT32_MAX / pieces(lines.length, kShortChunk));
}

/// The slots from one row to the next. A warp takes the same chunk of each row, and then the next chunk, and a few more
/// slots let all those meet different banks.
std::size_t pitch_for(std::size_t slots, std::size_t rows) {
  const std::size_t inverse = rows * (2 - rows * rows);  // modulo the banks
  const std::size_t more = ((rows % 2 == 1 ? inverse : pieces(kBanks, rows)) - slots) % kBanks;
  return more <= slots / 8 ? slots + more : slots | 1;
}

}  // namespace

std::optional<Panels> Panels::plan_for(const Problem& problem) {
  const ir::Program& program = problem.program;
  if (problem.tuning.panels == 0 || program.marking != ir::Marking::none || !are_countable(problem))
    return std::nullopt;
  const std::size_t most_narrow = program.layout == ir::Layout::columns || problem.has_heavy_operator() ? 4 : 8;
  Panels panels(problem, ir::bytes_of(program.fields) > most_narrow);
  const bool fits = panels.chunks_ / panels.most_columns_ * panels.chunk_ >= kFewestItems;
  if (!panels.plan_.is_single_pass || !fits || (problem.tuning.panels == 1 && !panels.suits(problem)))
    return std::nullopt;
  return panels;
}

// Tiles spend less time looking back, so they win wherever they are full and move whole vectors. Teams win where lines
// fit in their registers.
bool Panels::suits(const Problem& problem) const {
  const backend::Lines& lines = problem.lines;
  const std::size_t words = plan_.accumulator_words();
  const bool is_light = !problem.has_heavy_operator() && words <= 8;
  const bool has_long_tiles = problem.tuning.specialise != 0;
  if (has_columns()) {
    const bool fills_tiles = has_long_tiles && plan_.accumulator_bytes >= 4 && std::has_single_bit(lines.stride) &&
                             lines.stride <= 2 * problem.tuning.tile_lines;
    const bool suits_teams = lines.length <= (lines.stride % kBanks == 0 ? kShortLine : kFewestItems);
    return !(is_light && (fills_tiles || suits_teams)) &&
           8 * std::min<std::uint64_t>(lines.stride, most_columns_) * lines.length >= most_items();
  }
  if (!is_light || (wide_words_ != 0 && (words != 8 || !has_long_tiles))) return true;
  return plan_.layout == ir::Layout::rows && !(problem.in.is_aligned && problem.writes_vectors) && lines.length > 3;
}

// Wide items and heavy operators make the sweeps long, which twice the threads make up for.
Panels::Panels(const Problem& problem, bool is_wide)
    : plan_(problem, problem.tuning.panel_threads * (is_wide || problem.has_heavy_operator() ? 2 : 1)),
      loads_(std::min({kMostLooseItems,
                       fitting(problem.tuning.panel_bytes, problem.in.bytes * (problem.has_heavy_operator() ? 2 : 1)),
                       fitting(kMostWeight / 2, weight_of(problem.program.load))})),
      stores_(std::min({kMostStores, fitting(problem.tuning.panel_bytes / 2, plan_.accumulator_bytes),
                        fitting(kMostWeight / 8, weight_of(problem.program.store))})),
      chunk_(std::min({kMostLooseItems, fitting(problem.tuning.panel_bytes, 4 * plan_.accumulator_words()),
                       fitting(kMostWeight / 2, weight_of(problem.program.combine))})),
      band_(problem.tuning.panel_columns),
      batch_(problem.tuning.batch_tiles),
      keeps_nodes_(problem.has_heavy_operator()) {
  const std::uint64_t length = problem.lines.length;
  if (plan_.layout == ir::Layout::rows && length <= kShortLine)
    chunk_ = std::min<std::size_t>(chunk_, length <= 2 * kShortChunk ? std::bit_ceil(length) : kShortChunk);
  plan_.calls_operator &= chunk_ <= 2;

  const std::size_t room =
      std::min(problem.tuning.panel_room * (is_wide ? 4 : 3) / 3, problem.limits.shared_bytes_per_block);
  if (has_columns()) {
    const std::size_t column_bytes = 4 * plan_.accumulator_words() * slots_for(pieces(2 * kFewestItems, chunk_));
    const std::size_t wanted = problem.lines.stride <= band_ ? band_ : 2 * band_;
    most_columns_ = std::min({wanted, plan_.threads(), fitting(room * 3 / 4, column_bytes)});
  }
  const std::size_t slots = (room - std::min(room, control().bytes(plan_))) / (4 * plan_.accumulator_words());
  chunks_ = (slots - std::min(slots, spare_slots())) * kBanks / slots_for(kBanks);
  if (plan_.layout == ir::Layout::whole) chunks_ = std::bit_floor(chunks_);
  is_banded_ = has_columns() && problem.lines.stride > most_columns_;
  if (!has_columns()) find_wide_output(problem.program);

  // Fewer blocks leave more registers, for wide items and for the addresses of a band's rows.
  plan_.blocks = problem.tuning.panel_blocks;
  if (is_wide || is_banded_) plan_.blocks = pieces(plan_.blocks * (plan_.accumulator_words() <= 8 ? 4 : 3), 6);
}

void Panels::find_wide_output(const ir::Program& program) {
  const std::vector<std::size_t> outputs = output_streams(program);
  if (outputs.size() != 1) return;
  const ir::Slot& slot = program.slots[outputs[0]];
  const std::size_t words = slot.item_bytes / 4;
  if (!slot.aligned || slot.reversed || slot.item_bytes % 4 != 0) return;
  if (slot.item_bytes <= kVectorBytes || words > plan_.accumulator_words()) return;
  wide_output_ = outputs[0];
  wide_words_ = words;
}

Control Panels::control() const {
  return {.digits = has_columns() ? fitting(4, plan_.accumulator_words()) * most_columns_ : 16};
}

std::size_t Panels::slots_for(std::size_t chunks) const {
  return chunks * (chunk_ + 1) + (is_skewed() ? chunks / kBanks : 0);
}

// For the node before each column. A row's is the last of the row before it, as only a lone row looks back.
std::size_t Panels::spare_slots() const { return has_columns() ? most_columns_ : kBanks; }

// The words of a wide output's item meet different banks.
std::size_t Panels::plane_words() const {
  const std::size_t most = slots_for(chunks_) + spare_slots();
  return wide_words_ == 0 ? most : most - (most - pieces(kBanks, wide_words_)) % kBanks;
}

std::size_t Panels::shared_bytes(std::size_t used_slots) const {
  return control().bytes(plan_) + 4 * ((plan_.accumulator_words() - 1) * plane_words() + used_slots);
}

Recipe Panels::recipe() const {
  Recipe recipe{{"upsweep_scan"},
                {{"LOADS", loads_},
                 {"STORES", stores_},
                 {"CHUNK", chunk_},
                 {"PLANE_WORDS", plane_words()},
                 {"SKEW", is_skewed()},
                 {"IS_BANDED", is_banded_},
                 {"KEEPS_NODES", keeps_nodes_}}};
  if (wide_words_ != 0) recipe.define({{"WIDE_OUTPUT", wide_output_}, {"WIDE_WORDS", wide_words_}});
  control().add_to(recipe, plan_);
  recipe.include({"tickets.h", "panel.h", "panel_moves.h", "panel_look_back.h", "scan_panels.h"});
  return recipe;
}

// Short rows take only half the room, so that more blocks fit.
std::size_t Panels::shape_rows(Header& header) const {
  header.capacity = header.outputs <= most_items() ? header.outputs : std::bit_floor(most_items());
  const std::size_t slots = slots_for(pieces(header.capacity, chunk_));
  const std::size_t room = plane_words() * (plan_.accumulator_words() == 1 ? 3 : 4) / 6;
  header.share = std::clamp<std::uint64_t>(room / (slots | 1), 1, header.lines);
  if (header.capacity < header.outputs) header.share = 1;
  header.pitch = header.share == 1 ? slots : pitch_for(slots, header.share);
  header.bands = pieces(header.lines, header.share);
  header.reciprocals = reciprocal(header.capacity) << 32U;
  return header.share * header.pitch + 1;
}

// Bands are about equally wide, and short ones as wide as they can be. Those that split no cache line can be narrow.
std::size_t Panels::shape_columns(Header& header) const {
  const std::size_t unsplit = chunks_ / pieces(header.outputs, chunk_) / kWordsInSector * kWordsInSector;
  const std::size_t usual = header.stride % kBanks == 0 ? pieces(band_, 2) : band_;
  const std::size_t widest = std::min(std::max(unsplit, usual), most_columns_);
  const std::size_t even = round_up(pieces(header.stride, pieces(header.stride, widest)), kWordsInSector);
  header.share = is_banded_ ? std::min(even, widest) : header.stride;
  const std::size_t longest = chunks_ / header.share * chunk_;
  header.capacity = header.outputs <= longest ? header.outputs : std::bit_floor(longest);
  header.line_blocks = pieces(header.stride, header.share);
  header.bands = header.lines / header.stride * header.line_blocks;
  header.reciprocals = reciprocal(header.share * chunk_) << 32U;
  return header.share * (slots_for(pieces(header.capacity, chunk_)) + 1);
}

void Panels::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  const std::size_t slots = has_columns() ? shape_columns(header) : shape_rows(header);
  header.reciprocals |= reciprocal(header.share);
  header.pieces = pieces(header.outputs, header.capacity);
  const std::uint64_t panels = header.bands * header.pieces;
  const bool looks_back = header.pieces > 1;
  if (looks_back) launcher.use_tagged(panels * header.share * plan_.accumulator_words());
  for (; header.first < panels; header.first += batch_) {
    header.tiles = std::min<std::uint64_t>(panels - header.first, batch_);
    launcher.run(kMainEntry, header.tiles, shared_bytes(slots));
    if (looks_back) launcher.count_epoch();
  }
}

}  // namespace upsweep::gpu
