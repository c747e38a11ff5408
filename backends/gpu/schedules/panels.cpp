#include "gpu/schedules/panels.hpp"

namespace upsweep::gpu {
namespace {

constexpr std::size_t kBanks = 32;
/// Rows that are no longer would leave too much of a long chunk empty.
constexpr std::size_t kShortRow = 256;
constexpr std::size_t kShortChunk = 8;

}  // namespace

std::optional<Panels> Panels::plan_for(const Problem& problem) {
  const ir::Program& program = problem.program;
  const bool are_lines_odd =
      program.layout != ir::Layout::whole && (problem.lines.length < 2 || problem.lines.stride > UINT32_MAX);
  if (!problem.allows_single_pass() || program.marking != ir::Marking::none || are_lines_odd) return std::nullopt;
  const Panels panels(problem);
  if (!panels.plan_.is_single_pass || !panels.block().fits(panels.plan_, problem.limits)) return std::nullopt;
  if (problem.tuning.panels != 0) return problem.tuning.panels == 1 ? std::optional(panels) : std::nullopt;
  return panels.suits(problem) ? std::optional(panels) : std::nullopt;
}

bool Panels::suits(const Problem& problem) const {
  const backend::Lines& lines = problem.lines;
  if (has_columns()) return 4 * std::min<std::uint64_t>(lines.stride, most_columns()) * lines.length >= items();
  if (problem.has_heavy_operator() || plan_.accumulator_words() > 4) return true;
  return plan_.layout == ir::Layout::rows && !(problem.in.is_aligned && problem.writes_vectors) && lines.length > 4 &&
         lines.length < 1000;
}

Panels::Panels(const Problem& problem)
    : plan_(problem, problem.tuning.panel_threads),
      rounds_(fitting(problem.tuning.panel_bytes * 3 / 2, 4 * plan_.accumulator_words())),
      loads_(std::min({rounds_, fitting(problem.tuning.panel_loads, problem.in.bytes),
                       fitting(kMostWeight / 2, weight_of(problem.program.load))})),
      chunk_(std::min({rounds_, kMostLooseItems, fitting(kMostWeight / 2, weight_of(problem.program.combine))})),
      band_(problem.tuning.panel_columns),
      batch_(problem.tuning.batch_tiles),
      ahead_(problem.tuning.panel_ahead),
      keeps_nodes_(problem.has_heavy_operator()) {
  if (plan_.layout == ir::Layout::rows && problem.lines.length <= kShortRow) chunk_ = std::min(chunk_, kShortChunk);
  chunk_ = std::min(chunk_, problem.tuning.panel_chunk);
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
  while (!block().fits(plan_, problem.limits) && plan_.warps > 1) plan_.halve_threads(problem.limits);
  plan_.blocks = std::clamp<std::size_t>(problem.limits.shared_bytes_per_block / block().shared_bytes, 1, plan_.blocks);
}

// Each line has one more slot than its chunks and their gaps, and a few columns are spread further over the banks.
std::size_t Panels::plane_words() const {
  return chunks() * (chunk_ + 1) + (has_columns() ? most_columns() + kBanks : 1);
}

Block Panels::block() const {
  return {plan_.threads(), control().bytes(plan_) + plane_words() * 4 * plan_.accumulator_words()};
}

Recipe Panels::recipe() const {
  Recipe recipe{{"upsweep_scan"},
                {{"CHUNK", chunk_},
                 {"LOADS", loads_},
                 {"PLANE_WORDS", plane_words()},
                 {"KEEPS_NODES", keeps_nodes_},
                 {"AHEAD", ahead_}}};
  if (wide_words_ != 0) recipe.define({{"WIDE_OUTPUT", wide_output_}, {"WIDE_WORDS", wide_words_}});
  control().add_to(recipe, plan_);
  recipe.include({"tickets.h", "panel.h", "panel_look_back.h", "scan_panels.h"});
  return recipe;
}

// A row's first node is the last of the one before it. Only a panel that looks back uses that, and it has one row.
void Panels::shape_rows(Header& header) const {
  header.capacity = std::min<std::uint64_t>(header.outputs, items());
  const std::size_t each = pieces(header.capacity, chunk_);
  header.share = chunks() / each;
  header.pitch = each * (chunk_ + 1);
  header.bands = pieces(header.lines, header.share);
}

void Panels::shape_columns(Header& header) const {
  header.share = header.stride <= most_columns() ? header.stride : std::min(band_, most_columns());
  header.capacity = std::min<std::uint64_t>(header.outputs, fitting(chunks(), header.share) * chunk_);
  const std::size_t each = pieces(header.capacity, chunk_);
  if (header.share < header.stride) header.share = std::min(most_columns(), fitting(chunks(), each));
  header.pitch = each * (chunk_ + 1) + (each % kBanks == 0 ? pieces(kBanks, header.share) : 1);
  header.bands = header.lines / header.stride * pieces(header.stride, header.share);
}

void Panels::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  has_columns() ? shape_columns(header) : shape_rows(header);
  header.reciprocal = pieces(u64{1} << 32, header.capacity);
  header.pieces = pieces(header.outputs, header.capacity);
  const std::uint64_t panels = header.bands * header.pieces;
  if (header.pieces == 1) {
    launcher.run_all(panels);
    return;
  }
  launcher.use_tagged(panels * header.share * plan_.accumulator_words());
  for (; header.first < panels; header.first += batch_) {
    header.tiles = std::min<std::uint64_t>(panels - header.first, batch_);
    launcher.run(kMainEntry, header.tiles);
    launcher.count_epoch();
  }
}

}  // namespace upsweep::gpu
