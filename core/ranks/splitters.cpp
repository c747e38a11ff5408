#include "ranks/splitters.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>

#include "compose/search.hpp"

namespace upsweep::detail {
namespace {

/// A round then leaves about a quarter of the items in question, and far fewer among a few ranks.
constexpr std::size_t kPivotsForEachRank = 8;
constexpr std::size_t kUsualPivots = 1024;
constexpr std::size_t kUsualPivotBytes = 32 << 10;

/// It is a multiple of 8, so that they fill whole words.
std::size_t pivots_for(const Ranks& ranks, const Stash& items) {
  return std::max(kPivotsForEachRank * ranks.size(),
                  std::min(kUsualPivotBytes / items.item_bytes(), kUsualPivots) / 8 * 8);
}

}  // namespace

Splitters::Splitters(const Ranks& ranks, Steps& steps, const Stash& sorted, std::span<const Type> fields,
                     const Ordering& ordering)
    : steps_(steps),
      sorted_(sorted),
      ordering_(ordering),
      pivots_(steps, fields, pivots_for(ranks, sorted), Stash::Life::lasting),
      positions_(steps, std::array{Type::u64}, pivots_.size(), Stash::Life::lasting),
      pivots_here_(steps, pivots_),
      positions_here_(steps, positions_),
      cuts_(ranks.size() + 1),
      ranges_(cuts_.size()),
      drawn_(pivots_.size()),
      totals_(pivots_.size()) {
  open_.reserve(ranges_.size());
  places_.reserve(2 * (pivots_.size() + ranges_.size()));
}

std::span<const std::uint64_t> Splitters::find(Party& party) {
  Ranks& ranks = party.ranks();
  party.find_starts(sorted_.size(), cuts_);
  std::ranges::fill(ranges_, Range{{0, 0}, {cuts_.back(), sorted_.size()}});

  for (std::uint64_t round = 0; list_open(), !open_.empty(); ++round) {
    const Draw pivots = draw(party, round);
    party.attempt([&] { fetch_pivots(); });
    party.meet();
    ranks.all_reduce(pivots_here_.words(), Op::bit_or);
    party.attempt([&] { count_before_pivots(pivots); });
    std::ranges::copy(positions_here_.words(), totals_.begin());
    ranks.all_reduce(std::span(totals_).first(pivots.count), Op::add);
    if (party.meet(narrow(pivots) ? 0 : 1) != 0) {
      for (std::size_t r = 0; r < cuts_.size(); ++r) cuts_[r] = r <= ranks.rank() ? 0 : sorted_.size();
      return cuts_;
    }
  }
  for (std::size_t r = 0; r < cuts_.size(); ++r)
    cuts_[r] = (ranges_[r].low.all == cuts_[r] ? ranges_[r].low : ranges_[r].high).own;
  return cuts_;
}

void Splitters::list_open() {
  open_.clear();
  for (std::size_t r = 0; r < cuts_.size(); ++r) {
    const Range& range = ranges_[r];
    const bool is_open = range.low.all < cuts_[r] && cuts_[r] < range.high.all;
    if (is_open && (open_.empty() || open_.back().low != range.low)) open_.push_back(range);
  }
}

// The items in question are numbered through the ranks. One is drawn from each of some equal parts of them, at random,
// as a fixed stride could fall on the same key in every rank.
Splitters::Draw Splitters::draw(Party& party, std::uint64_t round) {
  Place size{};
  for (const Range& range : open_)
    size = {size.all + range.high.all - range.low.all, size.own + range.high.own - range.low.own};
  std::uint64_t before = party.sum_before(size.own);  // the range at hand
  Draw draw{0, 0, std::min<std::uint64_t>(size.all, pivots_.size())};
  const auto start_of = [&](std::size_t part) {
    return size.all / draw.count * part + std::min<std::uint64_t>(part, size.all % draw.count);
  };

  std::ranges::fill(drawn_, UINT64_MAX);
  auto range = open_.begin();
  for (std::size_t p = 0; p < draw.count; draw.end_own = ++p) {
    const std::uint64_t item =
        start_of(p) + XXH3_64bits_withSeed(&p, sizeof p, round) % (start_of(p + 1) - start_of(p));
    if (item < before) {
      draw.first_own = p + 1;
      continue;
    }
    for (; range != open_.end() && item - before >= range->high.own - range->low.own; ++range)
      before += range->high.own - range->low.own;
    if (range == open_.end()) break;
    drawn_[p] = range->low.own + item - before;
  }
  return draw;
}

// The pivots of other ranks read as zeros.
void Splitters::fetch_pivots() {
  std::ranges::copy(drawn_, positions_here_.words().begin());
  positions_here_.upload();
  steps_.add({ir::Kind::map, pivots_.size(), pivots_.size()}, [&](Trace& trace) {
    trace.begin(Stage::store);
    pivots_.write(trace, sorted_.at(trace, as_index(trace, positions_.read(trace))));
  });
  steps_.run();
  pivots_here_.download();
}

void Splitters::count_before_pivots(const Draw& draw) {
  pivots_here_.upload();
  steps_.add({ir::Kind::map, draw.count, draw.count}, [&](Trace& trace) {
    trace.begin(Stage::store);
    const Refs pivot = pivots_.slice(0, draw.count).read(trace);
    const Value<bool> wins_ties = Index(trace.own_index()) < draw.first_own;
    const Index position = partition_point(sorted_.size(), [&] {
      const Refs item = sorted_.read(trace);
      const Value<bool> is_before = ordering_.precedes(trace, item, pivot);
      return select(wins_ties, is_before, !ordering_.precedes(trace, pivot, item));
    });
    positions_.slice(0, draw.count).write(trace, std::array{position.ref()});
  });
  steps_.run();
  positions_here_.download(0, draw.count);
  for (std::size_t p = draw.first_own; p < draw.end_own; ++p) positions_here_.words()[p] = drawn_[p];
}

bool Splitters::narrow(const Draw& draw) {
  places_.clear();
  for (const Range& range : ranges_) places_.insert(places_.end(), {range.low, range.high});
  for (std::size_t p = 0; p < draw.count; ++p) {
    const Place before{totals_[p], positions_here_.words()[p]};
    const bool is_own = draw.first_own <= p && p < draw.end_own;
    places_.insert(places_.end(), {before, {before.all + 1, before.own + (is_own ? 1 : 0)}});
  }
  std::ranges::sort(places_);
  const auto contradict = [](const Place& a, const Place& b) { return b.own - a.own > b.all - a.all; };
  if (std::ranges::adjacent_find(places_, contradict) != places_.end()) return false;

  for (std::size_t r = 0; r < cuts_.size(); ++r) {
    const auto high = std::ranges::lower_bound(places_, cuts_[r], {}, &Place::all);
    ranges_[r] = {high->all == cuts_[r] ? *high : *std::prev(high), *high};
  }
  return true;
}

}  // namespace upsweep::detail
