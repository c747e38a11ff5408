// Enums as fields of structs, and as items.

#include <algorithm>
#include <array>
#include <tuple>
#include <upsweep/reference.hpp>
#include <vector>

#include "support/bytes.hpp"

namespace conformance {
namespace {

enum class Phase : I8 { solid = -1, liquid, gas };
enum Side : U8 { left = 0, right = 200 };  // NOLINT(cppcoreguidelines-use-enum-class)
enum Grade { low, high };                  // NOLINT(cppcoreguidelines-use-enum-class,performance-enum-size)

struct Sample {
  Phase phase;
  Side side;
  std::array<Phase, 2> history;
  Grade grades[2];  // NOLINT(modernize-avoid-c-arrays)
};
UPSWEEP_STRUCT(Sample, phase, side, history, grades);

const std::vector<Sample>& samples() {
  static const std::vector<Sample> all{{Phase::gas, left, {Phase::solid, Phase::gas}, {low, high}},
                                       {Phase::liquid, right, {Phase::liquid, Phase::gas}, {high, high}},
                                       {Phase::solid, left, {Phase::gas, Phase::gas}, {low, low}},
                                       {Phase::liquid, left, {Phase::gas, Phase::solid}, {high, low}}};
  return all;
}

template <class T>
concept AddsToNumbers = requires(up::Value<int> number, T value) { number += value; };
static_assert(AddsToNumbers<up::ValueOf<Side>> && !AddsToNumbers<up::ValueOf<Phase>> && !AddsToNumbers<Phase>);

DEVICE_TEST(Enums, CompareWithEnumerators) {
  const auto tests = [](auto s) {
    return (s.phase == Phase::gas) + 2 * (Phase::liquid > s.phase) + 4 * (s.phase != s.history[0]) +
           8 * (s.side == right) + 16 * (s.grades[0] - 1 < 0) + 32 * up::cast<int>(s.phase);
  };
  EXPECT_EQ(items_in(q, up::transform(q.upload(samples()), tests)),
            tabulate(4, [&](std::size_t i) { return tests(samples()[i]); }));
}

DEVICE_TEST(Enums, AreSelectedMadeAndStored) {
  const auto x = q.upload(samples());
  const auto y = q.allocate<Sample>(4);
  const auto change = [](auto s) {
    s.history[1] = Phase::liquid;
    return up::make<Sample>(up::select(s.side == left, Phase::solid, s.history[0]), right, s.history,
                            std::tuple(s.grades[1], high));
  };
  up::for_each(q, 4, [&](auto i) { up::store(y, 3 - i, change(x[i])); });
  EXPECT_TRUE(same_bytes(q.download(y), tabulate(4, [&](std::size_t i) { return change(samples()[3 - i]); })));
  EXPECT_EQ(q.download(y)[2].phase, Phase::liquid);
  EXPECT_TRUE(same_bytes(std::vector{up::evaluate(q, samples()[1]).get()}, {samples()[1]}));
}

DEVICE_TEST(Enums, SortByTheirValues) {
  const auto x = q.upload(samples());
  const auto order = q.allocate<I32>(4);
  up::argsort(q, x, order, [](auto s) { return std::tuple(s.phase, up::descending(s.side)); });
  EXPECT_EQ(q.download(order), (std::vector{2, 1, 3, 0}));
  up::sort(q, x, x);
  EXPECT_TRUE(same_bytes(q.download(x), {samples()[2], samples()[3], samples()[1], samples()[0]}));
  EXPECT_TRUE(same_bytes(q.download(x), up::reference::sort(samples())));
}

DEVICE_TEST(Enums, AsItemsOfTheirOwn) {
  const auto phases = q.allocate<Phase>(3);
  up::fill(q, phases, Phase::gas);
  EXPECT_EQ(up::reduce(q, phases == Phase::gas).get(), 3);
  up::map(q, up::cast<Phase>(1 - up::iota<I32>(3)), phases);
  EXPECT_EQ(q.download(phases), (std::vector{Phase::gas, Phase::liquid, Phase::solid}));
  const up::Scalar<Phase> least = up::reduce(q, phases, up::min);
  EXPECT_EQ(least.get(), Phase::solid);
  EXPECT_EQ(items_in(q, up::cast<I32>(up::select(phases == least, Phase::gas, phases))), (std::vector{1, 0, 1}));
  const auto heated = up::transform(phases, [](auto phase) {
    return up::loop(
        phase, [](auto p) { return p < Phase::liquid; }, [](auto p) { return up::cast<Phase>(up::cast<int>(p) + 1); });
  });
  EXPECT_EQ(items_in(q, heated), (std::vector{Phase::gas, Phase::liquid, Phase::liquid}));
}

}  // namespace
}  // namespace conformance
