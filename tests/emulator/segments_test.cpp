// Reduces and scans of ragged segments, in which warps take shares.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "emulator.hpp"

namespace upsweep::test {
namespace {

using Offsets = std::vector<std::size_t>;

class Segments : public WithLanes {
 protected:
  static constexpr std::size_t kChunk = 4;

  static Model model(bool cooperates = true) {
    Model model = small_gpu(lanes());
    model.limits.blocks_cooperate = cooperates;
    model.tuning.segment_bytes = 4 * kChunk;
    model.tuning.segment_rounds = 2;
    model.tuning.lone_segments = 0;
    return model;
  }

  /// Few enough items that a share is one round, and then enough for two.
  static std::vector<Offsets> cuts(Emulator& gpu) {
    const std::size_t round = lanes() * kChunk;
    Offsets edges{0, 0, 1, 3, round - 1, round, round + 1, 0, 2 * round, 5, 7 * round + 9, round / 2, round / 2, 0};
    Offsets mixed(40, 0);
    mixed.insert(mixed.end(), 3 * lanes(), 1);
    for (const std::uint32_t draw : gpu.random_items<std::uint32_t>(150)) mixed.push_back(draw % (2 << draw % 9));
    mixed.insert(mixed.end(), {100 * round + 3, 2 * round, 3 * round, 4 * round});
    std::vector<Offsets> all{{0, 1}, {0, 4 * round}, edges, mixed};
    for (Offsets& lengths : all) std::inclusive_scan(lengths.begin(), lengths.end(), lengths.begin());
    return all;
  }
};

TEST_P(Segments, ReduceInOneLaunchOrThree) {
  for (const bool cooperates : {true, false}) {
    Emulator gpu(model(cooperates));
    const Queue& q = gpu.queue();
    for (const Offsets& offsets : cuts(gpu)) {
      const auto items = gpu.random_items<float>(offsets.back());
      const auto out = q.allocate<float>(offsets.size() - 1);
      const auto segments = by_offsets(q.upload(items), q.upload(offsets));
      const std::size_t before = gpu.launches();
      reduce(q, segments, out, plus, 0.3F);
      ASSERT_TRUE(same_bits(q.download(out), reference::reduce_by_offsets(items, offsets, reference::plus, 0.3F)));
      ASSERT_LE(gpu.launches() - before, cooperates ? 1 : 3);
    }
  }
}

TEST_P(Segments, AFewTakeABlockEach) {
  Emulator gpu(small_gpu(lanes()));
  const Queue& q = gpu.queue();
  const Offsets offsets = cuts(gpu)[2];
  const auto items = gpu.random_items<float>(offsets.back());
  const auto out = q.allocate<float>(offsets.size() - 1);
  reduce(q, by_offsets(q.upload(items), q.upload(offsets)), out);
  ASSERT_TRUE(same_bits(q.download(out), reference::reduce_by_offsets(items, offsets)));
}

TEST_P(Segments, ScansInPlace) {
  for (const bool cooperates : {true, false}) {
    Emulator gpu(model(cooperates));
    const Queue& q = gpu.queue();
    for (const Offsets& offsets : cuts(gpu)) {
      const auto items = gpu.random_items<float>(offsets.back());
      const auto x = q.upload(items);
      if (cooperates) {
        inclusive_scan(q, by_offsets(x, q.upload(offsets)), x);
        ASSERT_TRUE(same_bits(q.download(x), reference::inclusive_scan_by_offsets(items, offsets)));
      } else {
        exclusive_scan(q, by_offsets(x, q.upload(offsets)), x, plus, 0.3F);
        ASSERT_TRUE(
            same_bits(q.download(x), reference::exclusive_scan_by_offsets(items, offsets, reference::plus, 0.3F)));
      }
    }
  }
}

TEST_P(Segments, ScansOfGatheredItems) {
  Emulator gpu(model());
  const Queue& q = gpu.queue();
  for (const Offsets& offsets : cuts(gpu)) {
    const auto items = gpu.random_items<float>(offsets.back());
    const auto x = q.upload(std::vector(items.rbegin(), items.rend()));
    const auto y = q.allocate<float>(x.size());
    const auto gathered = transform(reverse(iota(x.size())), [&](auto i) { return x[i]; });
    inclusive_scan(q, by_offsets(gathered, q.upload(offsets)), y);
    ASSERT_TRUE(same_bits(q.download(y), reference::inclusive_scan_by_offsets(items, offsets)));
  }
}

// A block then acts as one warp, through shared memory.
TEST_P(Segments, WithNoExchangeBetweenLanes) {
  Model plain = model(false);
  plain.limits.lanes = 0;
  plain.tuning.segment_threads = lanes();
  Emulator gpu(plain);
  const Queue& q = gpu.queue();
  Offsets offsets = cuts(gpu)[3];
  const auto items = gpu.random_items<float>(offsets.back());
  const auto x = q.upload(items);
  inclusive_scan(q, by_offsets(x, q.upload(offsets)), x);
  ASSERT_TRUE(same_bits(q.download(x), reference::inclusive_scan_by_offsets(items, offsets)));
  for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] = i % 2 * x.size();
  inclusive_scan(q, by_offsets(x, q.upload(offsets)), x);
  ASSERT_THROW(q.finish(), Error);
}

TEST_P(Segments, RangesThatOverlap) {
  Emulator gpu(model());
  const Queue& q = gpu.queue();
  const auto items = gpu.random_items<float>(3000);
  Offsets starts;
  Offsets stops;
  for (const std::uint32_t draw : gpu.random_items<std::uint32_t>(300)) {
    starts.push_back(draw % 1000);
    stops.push_back(starts.back() + draw / 1000 % (2 << draw % 11) % 2000);
  }
  const auto out = q.allocate<float>(starts.size());
  reduce(q, by_ranges(q.upload(items), q.upload(starts), q.upload(stops)), out);
  ASSERT_TRUE(same_bits(q.download(out), reference::reduce_by_ranges(items, starts, stops)));
}

// The counters of pieces are in the queue's state, where bad offsets must leave nothing behind.
TEST_P(Segments, BadOffsetsAreReportedAndSpoilNoLaterCall) {
  Emulator gpu(model());
  const Queue& q = gpu.queue();
  const Offsets good = cuts(gpu)[2];
  const auto items = gpu.random_items<float>(good.back());
  const auto x = q.upload(items);
  const auto out = q.allocate<float>(good.size() - 1);
  for (const std::uint32_t draw : gpu.random_items<std::uint32_t>(12)) {
    Offsets bad = good;
    for (std::size_t i = draw % bad.size(); i < bad.size(); i += 2 + draw % 13)
      bad[i] = draw / (i + 1) % (x.size() + 9);
    if (std::ranges::is_sorted(bad)) bad.back() = x.size() + 1;
    reduce(q, by_offsets(x, q.upload(bad)), out, plus, 0.3F);
    ASSERT_THROW(q.finish(), Error);
    reduce(q, by_offsets(x, q.upload(good)), out, plus, 0.3F);
    ASSERT_TRUE(same_bits(q.download(out), reference::reduce_by_offsets(items, good, reference::plus, 0.3F)));
  }
}

RUN_WITH_EACH_LANE_COUNT(Segments);

}  // namespace
}  // namespace upsweep::test
