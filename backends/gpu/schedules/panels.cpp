#include "gpu/schedules/panels.hpp"

namespace upsweep::gpu {
namespace {

constexpr std::size_t kBanks = 32;
/// Rows that are no longer would leave too much of a long chunk empty.
constexpr std::size_t kShortRow = 256;
constexpr std::size_t kShortChunk = 8;
constexpr std::size_t kSector = 8;
constexpr std::size_t kMostStores = 8;

/// For `quotient` in kernels/panel.h.
u64 reciprocal(std::uint64_t divisor) { return pieces(u64{1} << 31, divisor); }

}  // namespace

std::optional<Panels> Panels::plan_for(const Problem& problem) {
  const ir::Program& program = problem.program;
  const bool are_lines_odd =
      program.layout != ir::Layout::whole && (problem.lines.length < 2 || problem.lines.stride > UINT32_MAX);
  if (!problem.allows_single_pass() || program.marking != ir::Marking::none || are_lines_odd) return std::nullopt;
  const Panels panels(problem);
  if (!panels.plan_.is_single_pass || panels.chunks_ < panels.most_lines()) return std::nullopt;
  if (problem.tuning.panels != 0) return problem.tuning.panels == 1 ? std::optional(panels) : std::nullopt;
  return panels.suits(problem) ? std::optional(panels) : std::nullopt;
}

bool Panels::suits(const Problem& problem) const {
  const backend::Lines& lines = problem.lines;
  if (has_columns()) return 8 * std::min<std::uint64_t>(lines.stride, most_columns()) * lines.length >= items();
  if (problem.has_heavy_operator() || plan_.accumulator_words() > 4) return true;
  return plan_.layout == ir::Layout::rows && !(problem.in.is_aligned && problem.writes_vectors) && lines.length > 4 &&
         lines.length < 1000;
}

Panels::Panels(const Problem& problem)
    : plan_(problem, problem.tuning.panel_threads),
      loads_(std::min({kMostLooseItems, fitting(problem.tuning.panel_loads, problem.in.bytes),
                       fitting(kMostWeight / 2, weight_of(problem.program.load))})),
      chunk_(std::min({kMostLooseItems, fitting(problem.tuning.panel_bytes, 4 * plan_.accumulator_words()),
                       fitting(kMostWeight / 2, weight_of(problem.program.combine))})),
      stores_(std::min({loads_, kMostStores, fitting(problem.tuning.panel_loads / 2, 4 * plan_.accumulator_words()), fitting(kMostWeight / 8, weight_of(problem.program.store))})),
      try_(problem.tuning.panel_try),
      band_(problem.tuning.panel_columns),
      batch_(problem.tuning.batch_tiles),
      ahead_(problem.tuning.panel_ahead),
      keeps_nodes_(problem.has_heavy_operator()) {
  if (plan_.layout == ir::Layout::rows && problem.lines.length <= kShortRow)
    chunk_ = std::min<std::size_t>(chunk_, problem.lines.length <= 2 * kShortChunk ? std::bit_ceil(problem.lines.length) : kShortChunk);
  const std::size_t room = std::min(problem.tuning.panel_room, problem.limits.shared_bytes_per_block);
  while (control().bytes(plan_) > room / 4 && plan_.warps > 1) plan_.halve_threads(problem.limits);
  is_banded_ = has_columns() && problem.lines.stride > most_columns();
  const std::size_t slots = (room - std::min(room, control().bytes(plan_))) / (4 * plan_.accumulator_words());
  chunks_ = (slots - std::min(slots, spare_slots())) / (chunk_ + 1);
  if (plan_.layout == ir::Layout::whole) chunks_ = std::bit_floor(chunks_ - chunks_ / kBanks / chunk_);
  if (const auto outputs = output_streams(problem.program); outputs.size() == 1 && !has_columns()) {
    const ir::Slot& slot = problem.program.slots[outputs[0]];
    if (slot.aligned && !slot.reversed && slot.item_bytes > kVectorBytes && slot.item_bytes % 4 == 0 &&
        slot.item_bytes <= 4 * plan_.accumulator_words()) {
      wide_output_ = outputs[0];
      wide_words_ = slot.item_bytes / 4;
    }
  }
  plan_.calls_operator &= chunk_ <= 2;
  plan_.blocks = problem.tuning.panel_blocks;
}

// Each line has one more slot than its chunks and their gaps, and a few lines are spread further over the banks.
std::size_t Panels::spare_slots() const { return has_columns() ? most_columns() : kBanks; }

// The words of a wide output's items meet different banks.
std::size_t Panels::plane_words() const {
  const std::size_t slots = chunks_ * (chunk_ + 1) + spare_slots() + (is_skewed() ? chunks_ / kBanks : 0);
  return slots - (slots - pieces(kBanks, plan_.accumulator_words())) % kBanks * (has_columns() ? 0 : 1);
}

// A warp takes the same place in each line, and then the next place. If there is room, all those meet different banks.
std::size_t Panels::pitch(std::size_t slots, std::size_t lines) const {
  const std::size_t bank = lines % 2 == 1 ? lines * (2 - lines * lines) : pieces(kBanks, lines);
  for (const std::size_t wanted : {slots + (bank - slots) % kBanks, slots | 1}) {
    if (lines > 1 && lines * wanted < plane_words() && 8 * wanted <= 9 * slots + 8) return wanted;
  }
  return slots;
}

std::size_t Panels::shared_bytes(std::size_t slots) const {
  return control().bytes(plan_) + 4 * ((plan_.accumulator_words() - 1) * plane_words() + slots);
}

Recipe Panels::recipe() const {
  Recipe recipe{{"upsweep_scan"},
                {{"CHUNK", chunk_},
                 {"LOADS", loads_},
                 {"PLANE_WORDS", plane_words()},
                 {"KEEPS_NODES", keeps_nodes_},
                 {"AHEAD", ahead_}, {"TRY", try_}, {"IS_BANDED", is_banded_}, {"STORES", stores_}, {"SKEW", is_skewed()}}};
  if (wide_words_ != 0) recipe.define({{"WIDE_OUTPUT", wide_output_}, {"WIDE_WORDS", wide_words_}});
  control().add_to(recipe, plan_);
  recipe.include({"tickets.h", "panel.h", "panel_look_back.h", "scan_panels.h"});
  return recipe;
}

// A row's first node may be the last of the one before it. Only a panel that looks back uses that, and it has one row.
void Panels::shape_rows(Header& header) const {
  header.capacity = header.outputs <= items() ? header.outputs : std::bit_floor(items());
  const std::size_t each = pieces(header.capacity, chunk_);
  const std::size_t slots = each * (chunk_ + 1) + (is_skewed() ? each / kBanks : 0);
  const std::size_t room = plane_words() * (try_ > 8 ? try_ : 50) / 100 / slots;
  header.share = header.capacity < header.outputs ? 1 : std::clamp<std::uint64_t>(room, 1, header.lines);
  header.pitch = pitch(slots, header.share);
  header.bands = pieces(header.lines, header.share);
}

// Bands are about equally wide, and short ones as wide as they can be.
void Panels::shape_columns(Header& header) const {
  const std::size_t usual = std::min(band_, most_columns());
  const std::size_t widest = std::clamp(chunks_ / pieces(header.outputs, chunk_) / kSector * kSector, usual, most_columns());
  const std::size_t even = round_up(pieces(header.stride, pieces(header.stride, widest)), kSector);
  header.share = is_banded_ ? std::min(even, widest) : header.stride;
  const std::size_t most = chunks_ / header.share * chunk_;
  header.capacity = header.outputs <= most ? header.outputs : std::bit_floor(most);
  header.pitch = pieces(header.capacity, chunk_) * (chunk_ + 1) + 1;
  header.line_blocks = pieces(header.stride, header.share);
  header.bands = header.lines / header.stride * header.line_blocks;
}

void Panels::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  has_columns() ? shape_columns(header) : shape_rows(header);
  header.reciprocals = reciprocal(header.share) | reciprocal(has_columns() ? header.share * chunk_ : header.capacity) << 32U;
  header.pieces = pieces(header.outputs, header.capacity);
  const std::uint64_t panels = header.bands * header.pieces;
  const bool looks_back = header.pieces > 1;
  if (looks_back) launcher.use_tagged(panels * header.share * plan_.accumulator_words());
  for (; header.first < panels; header.first += batch_) {
    header.tiles = std::min<std::uint64_t>(panels - header.first, batch_);
    launcher.run(kMainEntry, header.tiles, shared_bytes(header.share * header.pitch + (has_columns() ? 0 : 1)));
    if (looks_back) launcher.count_epoch();
  }
}

}  // namespace upsweep::gpu
