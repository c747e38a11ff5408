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
/// With so many, a panel's elders have long been published.
constexpr std::size_t kManyColumns = 1 << 15;
/// In a panel, so that `quotient` is exact.
constexpr std::size_t kMostItems = 1 << 15;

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
  if (problem.tuning.panels == 0 || !problem.allows_single_pass() || program.marking != ir::Marking::none ||
      !are_countable(problem)) {
    return std::nullopt;
  }
  const bool is_heavy = problem.has_heavy_operator();
  const std::size_t most_narrow = program.layout == ir::Layout::columns || is_heavy ? 4 : 8;
  Panels panels(problem, ir::bytes_of(program.fields) > most_narrow, is_heavy);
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
  const bool is_light = !is_heavy_ && words <= 8;
  const bool has_long_tiles = problem.tuning.specialise != 0;
  if (has_columns()) {
    const bool fills_tiles = has_long_tiles && plan_.accumulator_bytes >= 4 && std::has_single_bit(lines.stride) &&
                             lines.stride <= 2 * problem.tuning.tile_lines;
    const bool suits_teams = lines.length <= (lines.stride % kBanks == 0 ? kShortLine : kFewestItems);
    return !(is_light && (fills_tiles || suits_teams)) &&
           8 * std::min<std::uint64_t>(lines.stride, most_columns_) * lines.length >= most_items();
  }
  if (!is_light || (wide_units_ != 0 && (words != 8 || !has_long_tiles))) return true;
  return plan_.layout == ir::Layout::rows && !(problem.in.is_aligned && problem.writes_vectors) && lines.length > 3;
}

// Heavy operators and wide columns make the sweeps long, which twice the threads make up for. Other wide items rather
// take twice the registers, as longer chunks leave room for more items.
Panels::Panels(const Problem& problem, bool is_wide, bool is_heavy)
    : plan_(problem, problem.tuning.panel_threads *
                         (is_heavy || (is_wide && problem.program.layout == ir::Layout::columns) ? 2 : 1)),
      loads_(std::min({kMostLooseItems, fitting(problem.tuning.panel_bytes, problem.in.bytes * (is_heavy ? 2 : 1)),
                       fitting(kMostWeight / 2, weight_of(problem.program.load))})),
      stores_(std::min({kMostStores, fitting(problem.tuning.panel_bytes / 2, plan_.accumulator_bytes),
                        fitting(kMostWeight / 8, weight_of(problem.program.store))})),
      chunk_(std::min({kMostLooseItems,
                       fitting(problem.tuning.panel_bytes * (is_wide && !is_heavy && !has_columns() ? 2 : 1),
                               4 * plan_.accumulator_words()),
                       fitting(kMostWeight / 2, weight_of(problem.program.combine))})),
      band_(problem.tuning.panel_columns),
      batch_(problem.tuning.batch_tiles),
      is_heavy_(is_heavy) {
  const std::uint64_t length = problem.lines.length;
  is_tight_ = plan_.layout == ir::Layout::rows && length <= kShortLine;
  if (is_tight_)
    chunk_ = std::min<std::size_t>(chunk_, length <= 2 * kShortChunk ? std::bit_ceil(length) : kShortChunk);
  plan_.calls_operator &= chunk_ <= 2;

  const std::size_t room = std::min(problem.tuning.panel_room * (is_wide && plan_.accumulator_words() > 2 ? 4 : 3) / 3,
                                    problem.limits.shared_bytes_per_block);
  if (has_columns()) {
    const std::size_t column_bytes = plan_.accumulator_bytes * slots_for(pieces(2 * kFewestItems, chunk_));
    const std::size_t wanted = problem.lines.stride <= band_ ? band_ : 2 * band_;
    most_columns_ = std::min({wanted, plan_.threads(), fitting(room * 3 / 4, column_bytes)});
    is_banded_ = problem.lines.stride > most_columns_;
    find_group(problem);
  }
  const std::size_t slots = (room - std::min(room, control().bytes(plan_))) / plan_.accumulator_bytes;
  chunks_ =
      std::min((slots - std::min(slots, most_columns_ + banks())) * kBanks / slots_for(kBanks), kMostItems / chunk_);
  if (plan_.layout == ir::Layout::whole) chunks_ = std::bit_floor(chunks_);
  if (!has_columns()) find_wide_output(problem.program);

  // Fewer blocks leave more registers, for wide items and for the addresses of a band's rows.
  plan_.blocks = problem.tuning.panel_blocks;
  const bool is_crowded = plan_.accumulator_words() > 8 && plan_.threads() > problem.tuning.panel_threads;
  if (is_wide || is_banded_) plan_.blocks = pieces(plan_.blocks * (is_crowded ? 3 : 4), 6);
}

// Every panel, and each of its rows if it is a band, must start with a group.
void Panels::find_group(const Problem& problem) {
  const backend::Lines& lines = problem.lines;
  if (!problem.in.starts_aligned || !problem.out.starts_aligned || problem.scatters) return;
  if (unit_bytes() != plan_.accumulator_bytes) return;
  const std::size_t widest = std::max({problem.in.widest, problem.out.widest, std::size_t{4}, unit_bytes()});
  std::size_t items = std::min({fitting(kVectorBytes, widest), loads_, stores_, chunk_, std::bit_floor(most_columns_)});
  if (is_banded_) items = std::gcd(items, lines.stride);
  if (lines.count > lines.stride) items = std::gcd(items, lines.stride * lines.length);
  plan_.input_group = plan_.output_group = items;
  loads_ /= items;
  stores_ = std::min(stores_, std::max<std::size_t>(2 * stores_ / items, 1));
}

void Panels::find_wide_output(const ir::Program& program) {
  const std::vector<std::size_t> outputs = output_streams(program);
  if (outputs.size() != 1) return;
  const ir::Slot& slot = program.slots[outputs[0]];
  if (slot.aligned == ir::Alignment::nothing || slot.reversed || program.has_place(outputs[0]) ||
      slot.item_bytes % unit_bytes() != 0)
    return;
  if (slot.item_bytes <= kVectorBytes || slot.item_bytes > plan_.accumulator_bytes) return;
  if (chunk_ * weight_of(program.store) > kMostWeight / 2) return;
  wide_output_ = outputs[0];
  wide_units_ = slot.item_bytes / unit_bytes();
}

std::size_t Panels::banks() const { return std::min(kBanks, 4 * kBanks / unit_bytes()); }

// Room for the digits that a look-back fetches at once.
Control Panels::control() const {
  constexpr std::size_t kOfALoneLine = 12;
  const std::size_t of_a_column = fitting(8, std::max<std::size_t>(plan_.accumulator_words(), 2));
  return {.digits = has_columns() ? of_a_column * most_columns_ : kOfALoneLine};
}

std::size_t Panels::slots_for(std::size_t chunks) const {
  return chunks * (chunk_ + 1) + (is_skewed() ? chunks / banks() : 0);
}

// The units of a wide output's item meet different banks.
std::size_t Panels::plane_slots() const {
  // Each column has a node before it. A row's is the last of the row before it, as only a lone row looks back.
  const std::size_t least = slots_for(chunks_) + most_columns_;
  return wide_units_ == 0 ? least : least + (pieces(banks(), wide_units_) - least) % banks();
}

std::size_t Panels::shared_bytes(std::size_t used_slots) const {
  return control().bytes(plan_) + (plan_.accumulator_bytes - unit_bytes()) * plane_slots() + unit_bytes() * used_slots;
}

Recipe Panels::recipe() const {
  Recipe recipe{{"upsweep_scan"},
                {{"LOADS", loads_},
                 {"STORES", stores_},
                 {"CHUNK", chunk_},
                 {"UNIT_BYTES", unit_bytes()},
                 {"PLANE_SLOTS", plane_slots()},
                 {"BANKS", banks()},
                 {"FAN", is_heavy_ ? 2 : 4},
                 {"IS_SKEWED", is_skewed()},
                 {"IS_TIGHT", is_tight_},
                 {"IS_BANDED", is_banded_},
                 {"KEEPS_NODES", is_heavy_}}};
  if (wide_units_ != 0) recipe.define({{"WIDE_OUTPUT", wide_output_}, {"WIDE_UNITS", wide_units_}});
  control().add_to(recipe, plan_);
  recipe.include({"tickets.h", "panel.h", "panel_moves.h", "panel_look_back.h", "scan_panels.h"});
  return recipe;
}

// Short rows take only part of the room, so that more blocks fit.
std::size_t Panels::shape_rows(Header& header) const {
  header.capacity = header.outputs <= most_items() ? header.outputs : std::bit_floor(most_items());
  const std::size_t slots =
      is_tight_ ? header.capacity + header.capacity / chunk_ : slots_for(pieces(header.capacity, chunk_));
  const std::size_t room = plane_slots() * (plan_.accumulator_words() == 1 ? 3 : 4) / 6;
  header.share = std::clamp<std::uint64_t>(room / (slots | 1), 1, header.lines);
  if (header.capacity < header.outputs) header.share = 1;
  header.pitch = header.share == 1 ? slots : pitch_for(slots, header.share);
  header.bands = pieces(header.lines, header.share);
  header.reciprocals = reciprocal(header.capacity) << 32U;
  return header.share * header.pitch + 1;
}

// Bands are about equally wide, and short ones as wide as they can be. Narrow ones wait less for one another, and wide
// ones split fewer cache lines.
std::size_t Panels::shape_columns(Header& header) const {
  const std::size_t unsplit = chunks_ / pieces(header.outputs, chunk_) / kWordsInSector * kWordsInSector;
  const std::size_t splitting = header.lines < kManyColumns ? band_ : 2 * band_;
  const std::size_t usual = header.stride % kBanks == 0 ? pieces(band_, 2) : splitting;
  const std::size_t widest = std::min(std::max({unsplit, usual, group()}), most_columns_);
  const std::size_t even = round_up(pieces(header.stride, pieces(header.stride, widest)), kWordsInSector);
  header.share = is_banded_ ? std::min(even, widest) : round_up(header.stride, group());
  const std::size_t row = is_banded_ ? header.share : header.stride;
  const std::size_t chunk_slots = chunk_ * row + header.share;
  const std::size_t longest = slots_for(chunks_) / chunk_slots * chunk_;
  header.capacity = header.outputs <= longest ? header.outputs : std::bit_floor(longest);
  header.line_blocks = pieces(header.stride, header.share);
  header.bands = header.lines / header.stride * header.line_blocks;
  header.reciprocals = reciprocal(row * chunk_) << 32U;
  return pieces(header.capacity, chunk_) * chunk_slots + header.share;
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
