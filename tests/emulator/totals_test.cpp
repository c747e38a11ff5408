// Rows that go through their totals and a map in one launch.

#include <span>
#include <vector>

#include "emulator.hpp"

namespace upsweep::test {
namespace {

class FusedRows : public WithLanes {
 protected:
  static Model model() {
    Model small = small_gpu(lanes(), 4);
    small.tuning.row_bytes = 32;
    return small;
  }

  /// The second total has an init, and reads the first.
  static testing::AssertionResult maps_rows(Emulator& gpu, std::size_t height, std::size_t length) {
    const Queue& q = gpu.queue();
    std::vector<float> items = gpu.random_items<float>(height * length);
    const auto x = q.upload(items);
    const auto apart = x - per_row(totals(rows(x, length)), length);
    const std::size_t before = gpu.launches();
    map(q, apart + per_row(totals(rows(apart, length), plus, 0.1F), length), x);
    if (gpu.launches() != before + 1) return testing::AssertionFailure() << "it took several launches";

    for (std::size_t first = 0; first < items.size(); first += length) {
      const auto row = std::span(items).subspan(first, length);
      const float sum = reference::reduce(row);
      for (float& item : row) item -= sum;
      const float rest = reference::reduce(row, reference::plus, 0.1F);
      for (float& item : row) item += rest;
    }
    return same_bits(q.download(x), items) << " in rows of " << length;
  }
};

TEST_P(FusedRows, AreHeldByATeamOrABlock) {
  Emulator gpu(model());
  EXPECT_TRUE(maps_rows(gpu, 70, 7));
  EXPECT_TRUE(maps_rows(gpu, 37, 44));
  EXPECT_TRUE(maps_rows(gpu, 3, 21 * lanes() + 3));
}

TEST_P(FusedRows, AreWalkedIfTheyAreLonger) {
  Emulator gpu(model());
  for (const std::size_t length : {301 * lanes() + 4, 320 * lanes()}) EXPECT_TRUE(maps_rows(gpu, 2, length));
}

RUN_WITH_EACH_LANE_COUNT(FusedRows);

}  // namespace
}  // namespace upsweep::test
