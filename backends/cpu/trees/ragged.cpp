#include "cpu/trees/ragged.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace upsweep::cpu {
namespace {

constexpr std::uint32_t kGroup = kGroupItems;
/// Beside those of the prefixes and items, each even item has one for its blocks' totals.
constexpr std::size_t kFirstSparePlane = kGroup + 2;
constexpr std::size_t kPlanes = kFirstSparePlane + kGroup / 2;
/// How many planes a transposition moves at once.
constexpr std::size_t kQuad = 4;
/// Segments take turns at this many counters for their class, so that none waits for the store of the last.
constexpr std::uint32_t kTurns = 4;

std::size_t pitch_for(std::size_t lanes) { return lanes < 16 ? lanes : plane_pitch(lanes); }

}  // namespace

RaggedTree::RaggedTree(Accumulators& accumulators, std::size_t most_items, std::size_t most_segments)
    : accumulators_(accumulators),
      is_reduce_(!ir::stores_each_item(accumulators.kernel().kind)),
      pitch_(pitch_for(most_segments + most_items / kGroup)),
      start_(accumulators.start()),
      planes_(accumulators.allocate(kPlanes * pitch_)) {
  Arena& arena = accumulators.arena();
  const std::size_t most_groups = most_items / kGroup;
  const std::size_t most_longs = std::min(most_segments, most_groups);
  starts_ = arena.take<std::uint32_t>(pitch_);
  nodes_ = arena.take<std::uint32_t>(pitch_);
  ends_ = arena.take<std::uint32_t>(most_segments);
  longs_ = arena.take<std::uint32_t>(most_longs + 1);
  above_ = {arena.take<std::uint32_t>(most_longs), arena.take<std::uint32_t>(most_longs)};
  group_totals_ = accumulators.allocate(most_groups + most_longs);
  coarse_ = accumulators.allocate(most_groups + most_longs + 1);
  if (most_groups != 0) upper_ = std::construct_at(arena.take<RaggedTree>(1), accumulators, most_groups, most_longs);
}

void RaggedTree::reduce(Columns items, const Ragged& segments, Columns out) {
  assign_lanes(segments);
  rise(items);
  accumulators_.copy(start_, coarse_);
  if (above_.count != 0) upper_->reduce(group_totals_, above_, coarse_ + 1);
  descend();
  accumulators_.fill(accumulators_.seed(), plane(0), bare(0, 0).count());
  accumulators_.gather(planes_, ends_, out, segments.count);
}

void RaggedTree::scan(Columns items, const Ragged& segments, Columns out) {
  assign_lanes(segments);
  rise(items);
  accumulators_.fill(start_, coarse_, at_least(kGroup).count() + above_.count);
  if (above_.count != 0) upper_->scan(group_totals_, above_, coarse_ + 1);
  descend();
  const Lanes whole = at_least(kGroup);
  accumulators_.gather(coarse_ + 1, nodes_ + whole.first, plane(kGroup) + whole.first, whole.count());
  move(true, out, plane(1));
}

// These loops keep all that they need in locals, or they would have to read it again after each store.
void RaggedTree::assign_lanes(const Ragged& segments) {
  const auto [starts, lengths, count] = segments;
  std::uint32_t* const lane_starts = starts_;
  std::uint32_t* const ends = ends_;
  const auto pitch = static_cast<std::uint32_t>(pitch_);
  const std::uint32_t longest_bare = accumulators_.has_start() ? 0 : kGroup - 1;

  // For now, `ends` names each segment's counter.
  std::uint32_t longs = 0;
  std::uint32_t groups = 0;
  for (std::uint32_t s = 0, end = static_cast<std::uint32_t>(count); s < end; ++s) {
    const std::uint32_t rest = lengths[s] % kGroup;
    ends[s] = (lengths[s] > longest_bare ? mirrored(rest) : rest) * kTurns + s % kTurns;
    longs += lengths[s] >= kGroup ? 1U : 0U;
    groups += lengths[s] / kGroup;
  }
  std::array<std::uint32_t, kClasses * kTurns> counters{};
#pragma GCC unroll 4
  for (std::size_t s = 0; s < count; ++s) ++counters[ends[s]];
  // A reduce needs no prefix within a whole group.
  const std::uint32_t bare_groups = accumulators_.has_start() || is_reduce_ ? 0 : longs;
  counters[kGroup * kTurns] = bare_groups;
  counters[mirrored(kGroup) * kTurns] = groups - bare_groups;
  std::uint32_t lanes = 0;
  for (std::size_t c = 0; c < kClasses; ++c) {
    for (std::size_t turn = 0; turn < kTurns; ++turn) lanes += std::exchange(counters[c * kTurns + turn], lanes);
    firsts_[c + 1] = lanes;
  }

#pragma GCC unroll 4
  for (std::size_t s = 0; s < count; ++s) {
    const std::uint32_t length = lengths[s];
    const std::uint32_t lane = counters[ends[s]]++;
    lane_starts[lane] = starts[s] + length / kGroup * kGroup;
    ends[s] = length % kGroup * pitch + lane;
  }
  above_.count = longs;
  if (longs != 0) assign_whole_groups(segments);
}

void RaggedTree::assign_whole_groups(const Ragged& segments) {
  const auto [starts, lengths, count] = segments;
  std::uint32_t* const lane_starts = starts_;
  std::uint32_t* const nodes = nodes_;
  std::uint32_t* const longs = longs_;
  std::size_t long_count = 0;
  for (std::uint32_t s = 0; s < count; ++s) {
    longs[long_count] = s;
    long_count += lengths[s] >= kGroup ? 1U : 0U;
  }

  std::fill_n(nodes, firsts_.back(), 0);
  const bool has_bare_groups = bare(kGroup, kGroup).count() != 0;
  std::size_t lane = firsts_[mirrored(kGroup)];
  std::uint32_t node = 0;
  for (std::uint32_t l = 0; l < long_count; ++l) {
    const std::uint32_t s = longs[l];
    const std::uint32_t start = starts[s];
    const std::uint32_t whole = lengths[s] / kGroup;
    above_.starts[l] = node;
    above_.lengths[l] = whole;
    nodes[ends_[s] - lengths[s] % kGroup * pitch_] = is_reduce_ ? l + 1 : node + whole;
    if (has_bare_groups) {
      lane_starts[firsts_[kGroup] + l] = start;
      nodes[firsts_[kGroup] + l] = node;
    }
    for (std::uint32_t g = has_bare_groups ? 1 : 0; g < whole; ++g, ++lane) {
      lane_starts[lane] = start + g * kGroup;
      nodes[lane] = node + g;
    }
    node += whole + 1;
  }
}

void RaggedTree::move(bool is_back, Columns array, Columns planes) const {
  const Kernel& kernel = accumulators_.kernel();
  const TransposeStep step = is_back ? kernel.transposes.from_planes : kernel.transposes.to_planes;
  const auto transpose = [&](Lanes lanes, std::size_t item, std::size_t count) {
    for (std::size_t f = 0; lanes.count() != 0 && f < kernel.fields.size(); ++f) {
      const std::size_t bytes = kernel.fields[f].item_bytes;
      step({accumulators_.address(array + item, f), accumulators_.address(planes + item * pitch_ + lanes.first, f),
            starts_ + lanes.first, lanes.count(), count, bytes, pitch_ * bytes});
    }
  };
  transpose(at_least(kGroup), 0, kGroup);
  for (std::size_t quad = 0; quad < kGroup && at_least(quad + 1).count() != 0; quad += kQuad) {
    transpose(bare(quad + kQuad, kGroup - 1), quad, kQuad);
    transpose(preceded(quad + kQuad, kGroup - 1), quad, kQuad);
    const std::size_t longest = quad + kQuad - 1;
    for (std::size_t item = quad; item < longest; ++item) {
      for (const Lanes some : {bare(item + 1, longest), preceded(item + 1, longest)}) {
        if (some.count() == 0) continue;
        const Columns planar = planes + item * pitch_ + some.first;
        if (is_back) {
          accumulators_.scatter(planar, starts_ + some.first, array + item, some.count());
        } else {
          accumulators_.gather(array + item, starts_ + some.first, planar, some.count());
        }
      }
    }
  }
}

void RaggedTree::rise(Columns items) {
  move(false, items, plane(2));
  for (std::size_t m = 1; m <= kGroup && at_least(m).count() != 0; ++m) {
    totals_[m] = plane(m + 1);
    Columns spare = plane(kFirstSparePlane + (m - 1) / 2);
    for (std::size_t half = 1; (m & half) == 0; half *= 2) {
      combine(totals_[m - half], totals_[m], spare, at_least(m));
      std::swap(totals_[m], spare);
    }
  }
  if (const Lanes whole = at_least(kGroup); whole.count() != 0)
    accumulators_.scatter(totals_[kGroup] + whole.first, nodes_ + whole.first, group_totals_, whole.count());
}

void RaggedTree::descend() {
  const Lanes all = preceded(0, is_reduce_ ? kGroup - 1 : kGroup);
  if (above_.count != 0) {
    accumulators_.gather(coarse_, nodes_ + all.first, plane(0) + all.first, all.count());
  } else {
    accumulators_.fill(start_, plane(0) + all.first, all.count());
  }
  for (std::size_t m = 1; m < kGroup && at_least(m).count() != 0; ++m) {
    const std::size_t earlier = m & (m - 1);
    // A reduce needs only the prefixes that lead to the last.
    const std::size_t longest = is_reduce_ ? m | (m - 1) : kGroup;
    const Lanes left = bare(m, longest);
    if (earlier != 0) {
      combine(plane(earlier), totals_[m], plane(m), left);
    } else if (left.count() != 0) {
      accumulators_.copy(totals_[m] + left.first, plane(m) + left.first, left.count());
    }
    combine(plane(earlier), totals_[m], plane(m), preceded(m, longest));
  }
}

void RaggedTree::combine(Columns left, Columns right, Columns out, Lanes lanes) {
  if (lanes.count() != 0)
    accumulators_.combine(left + lanes.first, right + lanes.first, out + lanes.first, lanes.count());
}

}  // namespace upsweep::cpu
