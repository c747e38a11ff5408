#include "gpu/schedules/map.hpp"

#include <utility>

#include "ir/sum_targets.hpp"

namespace upsweep::gpu {
namespace {

/// Memory does not bound a function with more operations, and each copy of it would be slow to compile.
constexpr std::size_t kLongFunction = 512;
/// Items may differ in cost, so the device should get through several blocks for each that it holds.
constexpr std::size_t kWaves = 4;
/// More would take long to find that a small count leaves them nothing.
constexpr std::size_t kWavesWithCount = 8;
/// Of finding an item in a strided view, in nodes.
constexpr std::size_t kPlaceWeight = 128;
/// Of each place, where there are too many for all to have a slot.
constexpr std::size_t kCopiesOfMany = 4;

std::vector<std::size_t> targets_of(const Problem& problem) {
  std::vector<std::size_t> targets = ir::sum_targets(problem.program);
  std::erase_if(targets,
                [&](std::size_t s) { return problem.tuning.add_room == 0 || !problem.program.slots[s].is_alone; });
  return targets;
}

/// Single items with a place each take longer to get under way, so a block takes more of them.
bool places_single_items(const Problem& problem) {
  const auto has_place = [&](std::size_t slot) { return problem.program.has_place(slot); };
  return !problem.writes_vectors && std::ranges::any_of(output_streams(problem.program), has_place);
}

std::size_t threads_for(const Problem& problem, bool has_targets) {
  if (has_targets) return problem.tuning.add_threads;
  return std::min<std::size_t>(problem.tuning.map_threads * (places_single_items(problem) ? 2 : 1), 1024);
}

}  // namespace

Map::Map(const Problem& problem) : Map(problem, targets_of(problem)) {}

Map::Map(const Problem& problem, std::vector<std::size_t> targets)
    : plan_(problem, threads_for(problem, !targets.empty())) {
  plan_.targets = std::move(targets);
  for (const std::size_t s : plan_.targets) {
    sum_words_ = std::max<std::size_t>(sum_words_, problem.program.slots[s].item_bytes / 4);
    slots_ = fitting(std::min(problem.tuning.add_room, problem.limits.shared_bytes_per_block), slot_bytes());
  }

  const std::vector<ir::Node>& nodes = problem.program.store.nodes;
  // A thread would run its items' loops one after another, each with reads that only its neighbours' are near.
  if (nodes.size() > kLongFunction || std::ranges::find(nodes, ir::Op::loop, &ir::Node::op) != nodes.end()) return;
  std::size_t widest = std::max(problem.in.widest, problem.out.widest);
  if (widest == 0) widest = 4;
  plan_.input_group = plan_.output_group = problem.writes_vectors ? fitting(kVectorBytes, widest) : 1;
  std::size_t bytes = problem.tuning.map_bytes * (slots_ == 0 ? 1 : 2);
  if (places_single_items(problem)) {
    const std::size_t affordable = fitting(kMostWeight, nodes.size() + kPlaceWeight);
    bytes = std::max(bytes, std::min(4 * problem.tuning.map_bytes, affordable * widest));
  }
  groups_ = fitting(bytes, widest * plan_.input_group);
}

Recipe Map::recipe() const {
  Recipe recipe{{"upsweep_map"}, {{"MAP_GROUPS", groups_}, {"TARGETS", plan_.targets.size()}}, {"map.h"}};
  if (slots_ == 0) return recipe;
  recipe.define({{"SUM_WORDS", sum_words_}});
  recipe.include({"deferred_adds.h"});
  return recipe;
}

void Map::launch(Launcher& launcher) const {
  Header& header = launcher.header();
  const std::size_t batch = plan_.threads() * groups_ * plan_.input_group;
  header.tiles = pieces(header.outputs, batch);
  if (slots_ == 0 && plan_.has_count) {
    launcher.run(kMainEntry, std::min(header.tiles, kWavesWithCount * launcher.resident_blocks()));
    return;
  }
  if (slots_ == 0) {
    launcher.run_all(header.tiles);
    return;
  }
  std::uint64_t places = 1;
  for (const std::size_t s : plan_.targets) places = std::max(places, launcher.items_in(s) * plan_.targets.size());
  header.share = pieces(header.tiles, kWaves * launcher.resident_blocks());
  header.capacity = std::min({slots_, std::bit_ceil(places * plan_.lanes), std::bit_ceil(header.share * batch)});
  const std::size_t copies = places > header.capacity ? kCopiesOfMany : fitting(header.capacity, places);
  header.copy_bits = static_cast<u64>(std::countr_zero(std::min({copies, plan_.lanes, header.capacity})));
  launcher.run(kMainEntry, pieces(header.tiles, header.share), header.capacity * slot_bytes());
}

}  // namespace upsweep::gpu
