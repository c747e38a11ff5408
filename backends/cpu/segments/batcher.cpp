#include "cpu/segments/batcher.hpp"

#include <algorithm>
#include <bit>

#include "cpu/interpreter/tiles.hpp"

namespace upsweep::cpu {
namespace {

/// Of its items. With the tree's planes, a batch takes about eight times as much.
constexpr std::size_t kBatchBytes = 32 << 10;
/// A batch takes about a hundred steps, however few its items.
constexpr std::size_t kFewestItems = 256;
constexpr std::size_t kMostItems = 8192;
constexpr std::size_t kFewestSegments = 32;
constexpr std::size_t kOffsetsTile = 256;
constexpr std::size_t kSeeds = 64;
/// A table of up to this size mostly stays in the second-level cache.
constexpr std::uint64_t kNearBytes = 512 << 10;
/// Scalar code mispredicts the end of each segment, so lanes are quicker for shorter ones. Waits for a far table
/// hide some of that.
constexpr std::size_t kShortestNativeMean = 24;
constexpr std::size_t kShortestNativeMeanFromAfar = 12;
static_assert(4 * kBatchBytes <= kMostDirectBytes);

std::size_t batch_items(const Kernel& kernel) {
  return std::clamp(std::bit_floor(kBatchBytes / kernel.accumulator_bytes), kFewestItems, kMostItems);
}

std::size_t batch_segments(const Kernel& kernel) {
  // A RaggedTree has a group's worth of planes for each.
  return std::max(batch_items(kernel) / (kernel.ragged.scan != nullptr ? 4 : kGroupItems), kFewestSegments);
}

/// Whether the kernel suits `segment_totals`, and gathers from a table that is not near.
bool gathers_from_afar(const Kernel& kernel, const Context& context) {
  return kernel.compiles_segments && std::ranges::any_of(kernel.load.varying, [&](const auto& step) {
           return step.action == Routine::Action::gather &&
                  context.launch.buffers[step.node.number].count * step.stride > kNearBytes;
         });
}

/// Whether there are segments, which follow each other from `place` and stay within `end`. This loop vectorises.
bool are_end_to_end(const Offsets::Some& some, std::size_t count, std::uint64_t place, std::uint64_t end) {
  if (count == 0 || some.places[count - 1] + some.lengths[count - 1] > end) return false;
  std::uint64_t gaps = some.places[0] ^ place;
  for (std::size_t s = 1; s < count; ++s) gaps |= (some.places[s - 1] + some.lengths[s - 1]) ^ some.places[s];
  return gaps == 0;
}

}  // namespace

Batcher::Batcher(Accumulators& accumulators, const Plan& plan, const Portion& all)
    : accumulators_(accumulators),
      kernel_(accumulators.kernel()),
      tile_(plan.tile),
      gathers_from_afar_(gathers_from_afar(kernel_, accumulators.context())),
      // Such gathers flush the caches, however small the batch is.
      most_items_(std::min<std::uint64_t>(batch_items(kernel_) * (gathers_from_afar_ ? 4 : 1), all.to.place)),
      most_segments_(std::min<std::uint64_t>(batch_segments(kernel_), all.to.segment)),
      offsets_(kernel_, accumulators.context(), accumulators.arena(), std::min(kOffsetsTile, all.to.segment)),
      plain_offsets_(kernel_.plain_offsets ? &*kernel_.plain_offsets : nullptr),
      staged_(accumulators.allocate(most_items_ + SegmentLanes::kSlack)),
      results_(accumulators.allocate((ir::stores_each_item(kernel_.kind) ? most_items_ + 1 : most_segments_) +
                                     SegmentLanes::kSlack)),
      seeds_(accumulators.allocate(kSeeds)),
      start_(accumulators.start()),
      batch_{accumulators.arena().take<std::uint32_t>(most_segments_ + kLaneItems),
             accumulators.arena().take<std::uint32_t>(most_segments_ + kLaneItems)} {
  accumulators.fill(accumulators.seed(), seeds_, kSeeds);
  if (kernel_.ragged.scan != nullptr) {
    lanes_.emplace(accumulators, most_items_);
  } else {
    tree_.emplace(accumulators, most_items_, most_segments_);
  }
}

void Batcher::begin(const Portion& portion) {
  rest_ = portion;
  run_ = {portion.from.place, portion.from.place};
}

bool Batcher::run_until_long(Piece& line) {
  while (rest_.from.segment != rest_.to.segment) {
    if (unused_ == 0) {
      if (plain_offsets_ != nullptr && add_plain_segments()) continue;
      if (plain_offsets_ != nullptr && batch_.count != 0) {
        finish_batch();
        continue;
      }
      unused_ = plain_offsets_ != nullptr ? 1 : std::min(kOffsetsTile, rest_.to.segment - rest_.from.segment);
      read_ = offsets_.read(rest_.from.segment, unused_);
    }
    if (read_.indices != nullptr ? add_segments<true>() : add_segments<false>()) continue;
    if (batch_.count != 0) {
      finish_batch();
      continue;
    }
    const std::uint64_t length = *read_.lengths;
    line = line_of(kernel_, rest_.from.segment, read_.indices != nullptr ? *read_.indices : rest_.from.place, length);
    skip(1, length);
    run_ = {rest_.from.place, rest_.from.place};
    return true;
  }
  if (batch_.count != 0) finish_batch();
  return false;
}

bool Batcher::add_plain_segments() {
  const auto [segment, place] = rest_.from;
  Ragged added{batch_.starts + batch_.count, batch_.lengths + batch_.count,
               std::min<std::uint64_t>(most_segments_ - batch_.count, rest_.to.segment - segment)};
  const std::uint64_t limit = std::min(rest_.to.place, place + (most_items_ - items_));
  const auto end = plain_offsets_->cut(accumulators_.context().launch, segment, place, limit, run_.first, added);
  if (!end) {
    plain_offsets_ = nullptr;
    return false;
  }
  batch_.count += added.count;
  items_ += *end - place;
  run_.end = *end;
  rest_.from = {segment + added.count, *end};
  return added.count != 0;
}

// The loop keeps all that it needs in locals, or it would have to read them again after each store.
template <bool HasIndices>
bool Batcher::add_segments() {
  const auto [places, lengths, indices] = read_;
  std::uint32_t* const batch_starts = batch_.starts + batch_.count;
  std::uint32_t* const batch_lengths = batch_.lengths + batch_.count;
  const std::size_t most = std::min(unused_, most_segments_ - batch_.count);
  const std::uint32_t unloaded = ir::is_exclusive(kernel_.kind) ? 1 : 0;
  const std::uint64_t portion_end = rest_.to.place;
  const std::uint64_t batch_end = rest_.from.place + (most_items_ - items_);
  std::uint64_t place = rest_.from.place;
  Run run = run_;
  const auto add = [&](std::size_t at, std::uint64_t index, std::uint64_t length) {
    batch_starts[at] = static_cast<std::uint32_t>(run.at + (index - run.first));
    batch_lengths[at] = std::max(static_cast<std::uint32_t>(length), unloaded) - unloaded;
  };
  std::size_t added = 0;
  if (!HasIndices && are_end_to_end(read_, most, place, std::min(portion_end, batch_end))) {
    for (; added < most; ++added) add(added, places[added], lengths[added]);
    run.end = place = places[most - 1] + lengths[most - 1];
  }
  for (; added < most; ++added) {
    std::uint64_t length = lengths[added];
    // After bad offsets, a segment that is not where the one before it ends is taken for empty.
    if (places[added] != place || length > portion_end - place) [[unlikely]]
      length = 0;
    if (place + length > batch_end) break;
    const std::uint64_t index = HasIndices ? indices[added] : place;
    if (HasIndices && (index < run.first || index > run.end)) {
      stage(run);
      run = {index, index, run.at + (run.end - run.first)};
    }
    run.end = HasIndices ? std::max(run.end, index + length) : index + length;
    add(added, index, length);
    place += length;
  }
  run_ = run;
  batch_.count += added;
  items_ += place - rest_.from.place;
  skip(added, place - rest_.from.place);
  return unused_ == 0;
}

void Batcher::skip(std::size_t segments, std::uint64_t items) {
  rest_.from = {rest_.from.segment + segments, rest_.from.place + items};
  read_ = {read_.places + segments, read_.lengths + segments,
           read_.indices != nullptr ? read_.indices + segments : nullptr};
  unused_ -= segments;
}

void Batcher::stage(const Run& run) {
  for_each_tile(run.first, run.end, tile_, [&](std::uint64_t first, std::size_t count) {
    accumulators_.load_into(first, count, staged_ + run.at + (first - run.first));
  });
}

Columns Batcher::load() {
  // Lanes read past a segment's end, where another thread's scan may be writing.
  const std::uint64_t readable =
      ir::stores_each_item(kernel_.kind) ? rest_.to.place : accumulators_.context().launch.inputs;
  if (run_.at == 0 && kernel_.plain_input && run_.end + SegmentLanes::kSlack <= readable) {
    plain_ = accumulators_.plain_item(*kernel_.plain_input, run_.first);
    return {&plain_};
  }
  stage(run_);
  return staged_;
}

bool Batcher::are_all_alone() const {
  if (items_ != batch_.count || kernel_.offset.results.size() != 2 || kernel_.seed == ir::Seed::init) return false;
  // Each length is the same as the next. The C library compares them in the widest vectors that there are.
  return std::equal(batch_.lengths + 1, batch_.lengths + batch_.count, batch_.lengths) && batch_.lengths[0] == 1;
}

// Several passes over a batch would leave memory idle. Long segments are read in one, which the processor follows.
Ahead Batcher::ahead() const {
  const Context& context = accumulators_.context();
  if (!context.is_cold || kernel_.load.reads.empty() || items_ >= batch_.count * kLongSegment) return {};
  const Routine::Step& read = kernel_.load.reads.front();
  const backend::Binding& buffer = context.launch.buffers[read.node.number];
  if (read.reversed || run_.end + items_ > buffer.count) return {};
  return {address_of(buffer) + run_.end * read.stride, items_ * read.stride};
}

void Batcher::combine(Columns items) {
  const bool scans = ir::stores_each_item(kernel_.kind);
  const bool is_exclusive = ir::is_exclusive(kernel_.kind);
  const Columns out = results_ + (is_exclusive ? 1 : 0);
  if (lanes_) {
    const auto total = static_cast<std::uint32_t>(items_);
    scans ? lanes_->scan(items, batch_, total, out, ahead()) : lanes_->reduce(items, batch_, total, out, ahead());
  } else if (tree_) {
    scans ? tree_->scan(items, batch_, out) : tree_->reduce(items, batch_, out);
  }
  if (!is_exclusive) return;
  for_each_tile(0, batch_.count, kSeeds, [&](std::size_t first, std::size_t count) {
    accumulators_.scatter(seeds_, batch_.starts + first, results_, count);
  });
}

bool Batcher::reduce_one_by_one() const {
  const Context& context = accumulators_.context();
  const std::size_t shortest_mean = gathers_from_afar_ ? kShortestNativeMeanFromAfar : kShortestNativeMean;
  if (context.native.segment_totals == nullptr || run_.at != 0 || items_ < shortest_mean * batch_.count) return false;
  return context.native.segment_totals(&context.for_native, run_.first, batch_.starts, batch_.lengths, batch_.count,
                                       accumulators_.pass(0, start_), accumulators_.pass(1, seeds_),
                                       accumulators_.pass(2, results_));
}

Columns Batcher::find_results() {
  if (reduce_one_by_one()) return results_;
  const Columns items = load();
  if (!are_all_alone()) {
    combine(items);
  } else if (kernel_.plain_output) {
    return items;
  } else {
    accumulators_.copy(items, results_, items_);  // `store` may write over the input before it is done with them
  }
  return results_;
}

void Batcher::finish_batch() {
  const bool scans = ir::stores_each_item(kernel_.kind);
  const Columns results = find_results();
  const std::uint64_t origin = scans ? run_.first : rest_.from.segment - batch_.count;
  for_each_tile(0, scans ? items_ : batch_.count, tile_, [&](std::size_t done, std::size_t count) {
    accumulators_.store(origin + done, count, results + done);
  });
  batch_.count = items_ = 0;
  run_ = {rest_.from.place, rest_.from.place};
}

}  // namespace upsweep::cpu
