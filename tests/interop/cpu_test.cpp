// Host memory as buffers.

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <upsweep/cpu.hpp>
#include <upsweep/cuda.hpp>
#include <upsweep/reference.hpp>
#include <utility>
#include <vector>

#include "refusal.hpp"

namespace {

using up::cpu::wrap;

template <class Range>
concept Wraps = requires(const up::Queue& q) { wrap(q, std::declval<Range>()); };
static_assert(Wraps<std::vector<int>&> && Wraps<std::span<const int>> && !Wraps<std::vector<int>>);

class Cpu : public testing::Test {
 protected:
  up::Queue q{up::Device("cpu")};
};

TEST_F(Cpu, WorksInPlaceOnAVector) {
  std::vector items{1, 2, 3, 4};
  const auto x = wrap(q, items);
  up::inclusive_scan(q, x, x);
  EXPECT_EQ(items, (std::vector{1, 3, 6, 10}));
  EXPECT_EQ(up::cpu::native(x.slice(1, 2)).data(), &items[1]);
  EXPECT_EQ(up::cpu::native(x.slice(1, 2)).size(), 2U);
}

TEST_F(Cpu, HandsOutItsOwnMemory) {
  const auto x = q.allocate<int>(100);
  const std::span items = up::cpu::native(x);
  std::iota(items.begin(), items.end(), 1);
  EXPECT_EQ(up::reduce(q, x).get(), 5050);
  EXPECT_TRUE(up::cpu::native(up::Buffer<int>()).empty());
}

template <class T>
void expect_to_stay_within(const up::Queue& q, std::span<T> room) {
  for (const std::size_t count : {1U, 3U, 17U, 63U, 1001U, 4099U}) {
    for (const std::span<T> items : {room.first(count), room.last(count)}) {
      std::iota(items.begin(), items.end(), T{1});
      const std::vector<T> before(items.begin(), items.end());
      const auto x = wrap(q, items);
      EXPECT_EQ(static_cast<T>(up::reduce(q, x).get()), up::reference::reduce(before));
      up::map(q, up::reverse(x), up::reverse(x));
      up::inclusive_scan(q, x, x);
      EXPECT_EQ(std::vector<T>(items.begin(), items.end()), up::reference::inclusive_scan(before));
    }
  }
}

TEST_F(Cpu, TouchesNothingAroundTheItems) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t bytes = 16 * page;
  void* const fenced = mmap(nullptr, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void* const room = static_cast<char*>(fenced) + page;
  ASSERT_EQ(mprotect(room, bytes, PROT_READ | PROT_WRITE), 0);
  expect_to_stay_within(q, std::span(static_cast<std::uint8_t*>(room), bytes));
  expect_to_stay_within(q, std::span(static_cast<float*>(room), bytes / 4));
  expect_to_stay_within(q, std::span(static_cast<double*>(room), bytes / 8));
  munmap(fenced, bytes + 2 * page);
}

TEST_F(Cpu, SeesOverlapBetweenSeparateWraps) {
  std::vector items(100, 1);
  const std::span all(items);
  EXPECT_TRUE(is_refused("overlaps", [&] { up::map(q, wrap(q, all.first(60)), wrap(q, all.last(60))); }));
  up::map(q, 2 * wrap(q, all.first(50)), wrap(q, all.last(50)));
  up::map(q, wrap(q, all.subspan(49)) + 1, wrap(q, all).slice(49, 51));
  EXPECT_EQ((std::array{items[48], items[49], items[50]}), (std::array{1, 2, 3}));

  const auto own = q.upload(items);
  const auto alias = wrap(q, up::cpu::native(own).subspan(21, 50));
  EXPECT_TRUE(is_refused("overlaps", [&] { up::map(q, own.slice(0, 50), alias); }));
}

TEST_F(Cpu, NeverWritesToConstItems) {
  static constexpr std::array kItems{1, 2, 3};
  const up::Buffer<int> x = wrap(q, kItems);
  EXPECT_EQ(up::reduce(q, x).get(), 6);
  EXPECT_TRUE(is_refused("const", [&] { up::fill(q, x.slice(1, 1), 0); }));
  EXPECT_TRUE(is_refused("const", [&] { up::for_each(q, 1, [&](auto i) { up::store(x, i + 1, 0); }); }));
  EXPECT_TRUE(is_refused("const", [&] { q.write(x, kItems); }));
}

TEST_F(Cpu, RefusesWhatCannotBeItems) {
  std::array<std::int32_t, 4> items{};
  auto* const askew = reinterpret_cast<std::int32_t*>(reinterpret_cast<char*>(items.data()) + 1);
  int* const null = nullptr;
  EXPECT_TRUE(wrap(q, null, 0).empty());
  EXPECT_TRUE(is_refused("null", [&] { return wrap(q, null, 1); }));
  EXPECT_TRUE(is_refused("aligned", [&] { return wrap(q, askew, 1); }));
  EXPECT_TRUE(is_refused("negative", [&] { return wrap(q, items.data(), SIZE_MAX); }));
}

TEST_F(Cpu, IsNotAnotherVendorsDevice) {
  int item = 0;
  EXPECT_TRUE(is_refused("upsweep::cuda::wrap on cpu:0", [&] { return up::cuda::wrap(q, &item, 1); }));
  EXPECT_TRUE(is_refused("use cpu handles", [&] { return up::cuda::native(q); }));
  EXPECT_TRUE(is_refused("not of the cuda backend", [&] { return up::cuda::native(q.allocate<int>(1)); }));
}

}  // namespace
