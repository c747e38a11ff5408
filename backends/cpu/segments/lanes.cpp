#include "cpu/segments/lanes.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace upsweep::cpu {
namespace {

std::size_t most_groups(std::size_t most_items) { return most_items / kLaneItems + 2 * std::size_t{kLaneItems}; }

/// Adds the empty segments that the steps may take past the last.
void pad(const Ragged& segments, std::uint32_t start) {
  std::fill_n(segments.starts + segments.count, kLaneItems, start);
  std::fill_n(segments.lengths + segments.count, kLaneItems, 0);
}

}  // namespace

SegmentLanes::SegmentLanes(Accumulators& accumulators, std::size_t most_items)
    : accumulators_(accumulators),
      kernel_(accumulators.kernel()),
      steps_(kernel_.ragged),
      start_(accumulators.start()),
      listed_(accumulators.arena().take<std::uint32_t>(most_groups(most_items))),
      groups_(accumulators.arena().take<std::uint32_t>(most_groups(most_items))),
      above_{accumulators.arena().take<std::uint32_t>(most_groups(most_items)),
             accumulators.arena().take<std::uint32_t>(most_groups(most_items))},
      totals_(accumulators.allocate(most_groups(most_items))),
      prefixes_(accumulators.allocate(most_groups(most_items))) {}

void SegmentLanes::reduce(Columns items, const Ragged& segments, std::size_t total, Columns out, Ahead ahead) {
  // Lanes wait for the longest among them, so a segment that is far longer than most also goes alone.
  const auto usual = static_cast<std::uint32_t>(std::bit_floor(total / segments.count));
  const std::uint32_t least = std::clamp(2 * usual, 2 * kLaneItems, kLongSegment);
  std::uint32_t longest = 0;
  const std::span listed(listed_, steps_.find_long(segments, least, listed_, longest));
  for (std::size_t l = 0; l < listed.size(); ++l) {
    const std::uint32_t s = listed[l];
    kernel_.direct.line(kernel_, at(items + segments.starts[s]), segments.lengths[s] / kLaneItems * kLaneItems,
                        at(start_), at(totals_ + l));
  }
  pad(segments, 0);
  steps_.reduce(at(items), segments, listed, at(totals_), at(start_), at(accumulators_.seed()), at(out), ahead);
}

// What spills from a segment's last group lands on the first kLaneItems of later ones, so those come next.
void SegmentLanes::scan(Columns items, const Ragged& segments, std::uint32_t end, Columns out, Ahead ahead) {
  pad(segments, end);
  std::uint32_t longest = 0;
  const std::span listed(listed_, steps_.find_long(segments, kLaneItems + 1, listed_, longest));
  above_.count = listed.size();
  const std::uint32_t count = steps_.list_groups(segments, listed, groups_, above_);
  if (count != 0) {
    pad(above_, count);
    std::fill_n(groups_ + count, kLaneItems, end);
    steps_.totals(at(items), {groups_, count}, at(totals_));
    steps_.scan(at(totals_), above_, longest / kLaneItems, at(start_), at(prefixes_), {});
    steps_.scan_groups(at(items + kLaneItems), {groups_, count}, at(prefixes_), at(out + kLaneItems));
  }
  if (count != 0 || listed.size() != segments.count)
    steps_.scan(at(items), segments, longest, at(start_), at(out), ahead);
  if (longest < kLongSegment) return;
  for (const std::uint32_t s : listed) {
    const std::uint32_t first = segments.starts[s];
    if (segments.lengths[s] >= kLongSegment)
      kernel_.direct.line(kernel_, at(items + first), segments.lengths[s], at(start_), at(out + first));
  }
}

}  // namespace upsweep::cpu
