#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "emulator.hpp"
#include "operators.hpp"

namespace upsweep::test {
namespace {

struct Five {
  std::uint32_t a, b, c, d, e;
};
UPSWEEP_STRUCT(Five, a, b, c, d, e);

struct Extents {
  std::size_t outer;
  std::size_t length;
  std::size_t inner;

  [[nodiscard]] std::size_t size() const { return outer * length * inner; }
};

/// Replaces each line by what `fold` makes of it.
template <class T, class Fold>
std::vector<T> line_by_line(const std::vector<T>& items, Extents e, const Fold& fold) {
  std::vector<T> results;
  for (std::size_t l = 0; l < e.outer * e.inner; ++l) {
    std::vector<T> line(e.length);
    for (std::size_t p = 0; p < e.length; ++p) line[p] = items[(l / e.inner * e.length + p) * e.inner + l % e.inner];
    line = fold(line);
    results.resize(e.outer * line.size() * e.inner);
    for (std::size_t p = 0; p < line.size(); ++p)
      results[(l / e.inner * line.size() + p) * e.inner + l % e.inner] = line[p];
  }
  return results;
}

class Lines : public WithLanes {
 protected:
  static Model model(bool has_tiles) {
    Model model = small_gpu(lanes(), 4, 2);
    model.tuning.team_bytes = 32;
    model.tuning.team_fill = 32;
    model.tuning.two_pass = has_tiles ? 0 : 1;
    return model;
  }

  static Model with_panels() {
    Model small = model(true);
    small.tuning.panels = 2;
    small.tuning.panel_bytes = 32;
    small.tuning.panel_columns = 8;
    small.tuning.panel_room = 9000;
    small.tuning.batch_tiles = 64;
    small.mutate = [](const std::string& source) { EXPECT_NE(source.find("scan_panels.h"), std::string::npos); };
    return small;
  }

  static void check_scans(Emulator& gpu, const std::vector<Extents>& all) {
    const Queue& q = gpu.queue();
    for (const Extents e : all) {
      const auto items = gpu.random_items<float>(e.size());
      const auto x = q.upload(items);
      inclusive_scan(q, along(x, {e.outer, e.length, e.inner}, 1), x);
      const auto want = line_by_line(items, e, [](const auto& line) { return reference::inclusive_scan(line); });
      ASSERT_TRUE(same_bits(q.download(x), want)) << e.outer << " x " << e.length << " x " << e.inner;
    }
  }

  static void check_reduces(Emulator& gpu, const std::vector<Extents>& all) {
    const Queue& q = gpu.queue();
    for (const Extents e : all) {
      const auto items = gpu.random_items<float>(e.size());
      const auto out = q.allocate<float>(e.outer * e.inner);
      reduce(q, along(q.upload(items), {e.outer, e.length, e.inner}, 1), out, plus, 0.3F);
      const auto want = line_by_line(
          items, e, [](const auto& line) { return std::vector{reference::reduce(line, reference::plus, 0.3F)}; });
      ASSERT_TRUE(same_bits(q.download(out), want)) << e.outer << " x " << e.length << " x " << e.inner;
    }
  }
};

// Several lines to a team, one round, several rounds, and one or two levels above.
const std::vector<Extents> kForTeams = {{300, 3, 1}, {70, 100, 1}, {9, 1001, 1}, {3, 8192, 1},  {2, 9004, 1},
                                        {5, 7, 3},   {2, 2500, 3}, {1, 600, 70}, {1, 66'000, 2}};

TEST_P(Lines, ScansInTeams) {
  Emulator gpu(model(false));
  check_scans(gpu, kForTeams);
}

TEST_P(Lines, ReducesInTeams) {
  Emulator gpu(model(false));
  check_reduces(gpu, kForTeams);
}

TEST_P(Lines, ReducesAFewLongRowsInOneLaunch) {
  Emulator gpu(model(true));
  const std::vector<Extents> all = {{2, 8192, 1}, {2, 9004, 1}, {2, 20'003, 1}};
  check_reduces(gpu, all);
  EXPECT_EQ(gpu.launches(), all.size());
}

TEST_P(Lines, ReducesLongRowsWhereABlockIsLessThanAWarp) {
  Model narrow = model(true);
  narrow.tuning.reduce_threads = 16;
  Emulator gpu(narrow);
  check_reduces(gpu, {{2, 9004, 1}});
}

// Each line has a tree of its own, here with up to two levels, and a tile of columns may span two outer indices.
TEST_P(Lines, ScansInOnePassOverTiles) {
  Emulator gpu(model(true));
  const std::vector<Extents> all = {{2, 20'001, 1}, {3, 9000, 1}, {1, 5000, 3}, {2, 2100, 5}, {1, 9000, 2}};
  check_scans(gpu, all);
  EXPECT_EQ(gpu.launches(), all.size());
}

// Many rows in a panel, and lines that take many panels, in several launches and in any order.
TEST_P(Lines, ScansInPanels) {
  Emulator gpu(with_panels());
  for (const Schedule schedule : {Schedule{Order::reverse, 1}, {Order::random, 6}}) {
    gpu.set(schedule);
    check_scans(gpu, {{700, 5, 1},
                      {300, 17, 1},
                      {20, 333, 1},
                      {2, 9001, 1},
                      {1, 70'001, 1},
                      {1, 9000, 3},
                      {2, 2100, 17},
                      {1, 1100, 70},
                      {2, 300, 131},
                      {1, 600, 64},
                      {1, 3001, 5},
                      {2, 502, 6},
                      {3, 9, 777}});
  }
}

TEST_P(Lines, ScansOfWideItemsInPanels) {
  Model model = with_panels();
  model.tuning.panel_bytes = 96;
  model.tuning.panel_room = 20'000;
  Emulator gpu(model);
  gpu.set({Order::random, 6});
  const Queue& q = gpu.queue();
  const auto mix = [](auto p, auto r) {
    return make<Five>(3U * p.a + r.b, p.b - r.c, p.c + r.d, p.d ^ r.e, p.e + r.a);
  };
  for (const Extents e : {Extents{1, 20'001, 1}, {50, 37, 1}}) {
    std::vector<Five> items(e.size());
    std::memcpy(items.data(), gpu.random_items<std::uint32_t>(5 * e.size()).data(), sizeof(Five) * e.size());
    const auto x = q.upload(items);
    e.outer == 1 ? inclusive_scan(q, x, x, mix) : inclusive_scan(q, rows(x, e.length), x, mix);
    const auto want = line_by_line(items, e, [&](const auto& line) { return reference::inclusive_scan(line, mix); });
    ASSERT_EQ(std::memcmp(q.download(x).data(), want.data(), sizeof(Five) * e.size()), 0) << e.length;
  }
}

TEST_P(Lines, ExclusiveWithAnOperatorThatGathers) {
  const auto table = symmetry_table();
  for (const Model& each : {model(false), model(true), with_panels()}) {
    Emulator gpu(each);
    const Queue& q = gpu.queue();
    const auto on_device = q.upload(table);
    for (const Extents e : {Extents{2, 4112, 1}, {1, 2049, 3}}) {
      const auto items = random_symmetries(gpu, e.size());
      const auto x = q.upload(items);
      exclusive_scan(q, along(x, {e.outer, e.length, e.inner}, 1), x, look_up_in(on_device), 5);
      const auto want = line_by_line(
          items, e, [&](const auto& line) { return reference::exclusive_scan(line, look_up_in(table), 5); });
      ASSERT_TRUE(same_bits(q.download(x), want)) << e.length;
    }
  }
}

RUN_WITH_EACH_LANE_COUNT(Lines);

}  // namespace
}  // namespace upsweep::test
