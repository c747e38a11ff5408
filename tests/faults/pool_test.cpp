// When the pool hands a block out again, and when it frees one. Work on the fake GPU ends only when the host waits.

#include <gtest/gtest.h>

#include <cstdlib>
#include <optional>
#include <tuple>
#include <upsweep/detail/native.hpp>
#include <vector>

#include "rig.hpp"

namespace upsweep::test {
namespace {

using Bytes = Buffer<std::uint8_t>;

constexpr std::size_t kMiB = 1 << 20;
constexpr std::size_t kLimit = 64 * kMiB;  // of a device with 1 GiB

void* address_of(const Bytes& buffer) { return buffer.view().storage->handle(); }

class Pool : public testing::Test {
 protected:
  [[nodiscard]] Statistics statistics() const { return rig.device.statistics(); }

  /// Leaves a block that nobody but the queue holds, and gives its address.
  static void* drop_a_busy_buffer(const Queue& owner, std::size_t bytes) {
    const Bytes buffer = owner.allocate<std::uint8_t>(bytes);
    fill(owner, buffer, 0);
    return address_of(buffer);
  }

  void count_in_bins() const { histogram(q, rig.work.in % 2U, rig.work.out.slice(0, 2)); }

  FakeVendor vendor;
  Rig rig{vendor, 1 << 16};
  const Queue& q = rig.work.q;
  const Queue other{q.device()};
};

TEST_F(Pool, GivesAQueueItsBusyBlockAgainWithoutWaiting) {
  void* const first = drop_a_busy_buffer(q, kMiB);
  const auto [finished, allocations] = std::tuple(vendor.finished, statistics().allocations);
  for (int round = 0; round < 1000; ++round) ASSERT_EQ(drop_a_busy_buffer(q, kMiB), first);
  EXPECT_EQ(statistics().allocations, allocations);
  EXPECT_EQ(vendor.finished, finished);
  EXPECT_EQ(vendor.stream_waits, 0U);
}

TEST_F(Pool, GivesItToAnotherQueueOnlyOnceItsWorkHasEnded) {
  void* const busy = drop_a_busy_buffer(q, kMiB);
  const Bytes early = other.allocate<std::uint8_t>(kMiB);
  EXPECT_NE(address_of(early), busy);
  q.finish();
  EXPECT_EQ(address_of(other.allocate<std::uint8_t>(kMiB)), busy);
}

TEST_F(Pool, GivesABlockThatTwoQueuesUseToNeither) {
  std::optional shared = q.allocate<std::uint8_t>(kMiB);
  void* const address = address_of(*shared);
  fill(q, shared->slice(0, 16), 0);
  fill(other, shared->slice(16, 16), 0);
  shared.reset();
  EXPECT_NE(address_of(other.allocate<std::uint8_t>(kMiB)), address);
  EXPECT_NE(address_of(q.allocate<std::uint8_t>(kMiB)), address);
}

TEST_F(Pool, OrdersAnotherQueueAfterTheEarlierWorkOnABlock) {
  void* const busy = drop_a_busy_buffer(q, kMiB);
  const Bytes again = q.allocate<std::uint8_t>(kMiB);
  ASSERT_EQ(address_of(again), busy);
  fill(other, again, 1);
  EXPECT_EQ(vendor.stream_waits, 1U);
  q.finish();
  fill(other, again, 2);
  EXPECT_EQ(vendor.stream_waits, 1U) << "that work has ended";
}

TEST_F(Pool, KeepsAnotherQueueWaitingOnlyOnce) {
  for (int round = 0; round < 10; ++round) {
    drop_a_busy_buffer(q, kMiB);
    fill(other, q.allocate<std::uint8_t>(kMiB), 1);
  }
  EXPECT_EQ(vendor.stream_waits, 1U);
}

TEST_F(Pool, RefusesAWriteInACaptureWithoutOrderingTheStream) {
  drop_a_busy_buffer(q, 4);
  const Bytes again = q.allocate<std::uint8_t>(4);
  vendor.capture([&] { EXPECT_THROW(other.write(again, std::vector<std::uint8_t>(4)), Error); });
  EXPECT_EQ(vendor.stream_waits, 0U);
}

// The user may wait only through the vendor, which the queue does not see.
TEST_F(Pool, FreesALargeDroppedBufferAtTheNextAllocations) {
  drop_a_busy_buffer(q, 100);
  const std::size_t free = vendor.free_bytes();
  drop_a_busy_buffer(q, 2 * kLimit);
  vendor.finished = vendor.launched;
  drop_a_busy_buffer(q, 100);
  EXPECT_EQ(vendor.free_bytes(), free);
}

TEST_F(Pool, FreesItDuringLaterCallsThatAllocateNothing) {
  const std::size_t free = vendor.free_bytes();
  drop_a_busy_buffer(q, 2 * kLimit);
  for (int round = 0; round < 200; ++round) {
    vendor.finished = vendor.launched;
    fill(q, rig.work.out, 0);
  }
  EXPECT_EQ(vendor.free_bytes(), free);
}

TEST_F(Pool, HandsOutAnAddressOnlyAfterThatWorkAndThenFreesTheBlock) {
  drop_a_busy_buffer(q, kMiB);
  const std::size_t free = vendor.free_bytes();
  {
    const Bytes again = q.allocate<std::uint8_t>(kMiB);
    ASSERT_LT(vendor.finished, vendor.launched);
    std::ignore = detail::address_of(detail::Vendor::cuda, again);
    EXPECT_EQ(vendor.finished, vendor.launched);
  }
  q.finish();
  EXPECT_EQ(vendor.free_bytes(), free + kMiB);
}

TEST_F(Pool, WastesAtMostAnEighthOfABlock) {
  void* const idle = address_of(q.allocate<std::uint8_t>(9 * kMiB));
  EXPECT_EQ(address_of(q.allocate<std::uint8_t>(8 * kMiB)), idle);
  EXPECT_NE(address_of(q.allocate<std::uint8_t>(8 * kMiB - 8)), idle);
}

TEST_F(Pool, SeldomAllocatesForSizesThatCreepUp) {
  const std::size_t before = statistics().allocations;
  for (std::size_t bytes = 100'000; bytes < 200'000; bytes += 100) drop_a_busy_buffer(q, bytes);
  EXPECT_LE(statistics().allocations, before + 8);
}

TEST_F(Pool, GivesRoomToGrowToOneBufferForEachThatIsOutgrown) {
  std::ignore = q.allocate<std::uint8_t>(kMiB - 4096);
  const std::size_t free = vendor.free_bytes();
  std::vector<Bytes> kept(20);
  for (Bytes& buffer : kept) buffer = q.allocate<std::uint8_t>(kMiB);
  EXPECT_EQ(vendor.free_bytes(), free - 20 * kMiB - kMiB / 8);
}

TEST_F(Pool, KeepsOnlyTheLatestBlocksWithinItsLimit) {
  const std::size_t free = vendor.free_bytes();
  std::ignore = q.allocate<std::uint8_t>(kLimit + 1);
  EXPECT_EQ(vendor.free_bytes(), free);
  std::ignore = q.allocate<std::uint8_t>(40 * kMiB);
  std::ignore = q.allocate<std::uint8_t>(20 * kMiB);
  EXPECT_EQ(statistics().cached_bytes, 60 * kMiB);
  std::ignore = q.allocate<std::uint8_t>(10 * kMiB);
  EXPECT_EQ(statistics().cached_bytes, 30 * kMiB);
  EXPECT_EQ(vendor.free_bytes(), free - 30 * kMiB);
}

TEST_F(Pool, FreesItsBlocksWhenAnyDeviceIsShortOfMemory) {
  const Rig neighbour(vendor);
  for (const Queue& asker : {q, neighbour.work.q}) {
    std::ignore = q.allocate<std::uint8_t>(10 * kMiB);
    const std::size_t taken = vendor.free_bytes();
    vendor.capacity -= taken;
    EXPECT_NO_THROW(std::ignore = asker.allocate<std::uint8_t>(5 * kMiB));
    vendor.capacity += taken;
  }
}

TEST_F(Pool, TrimFreesEvenWhatAQueueStillHeld) {
  const std::size_t free = vendor.free_bytes();
  drop_a_busy_buffer(q, kMiB);
  std::ignore = q.allocate<std::uint8_t>(4 * kMiB);
  q.device().trim();
  EXPECT_EQ(statistics().cached_bytes, 0U);
  EXPECT_EQ(vendor.free_bytes(), free);
}

TEST_F(Pool, TakesACallsTemporariesBack) {
  // The queue keeps what a scan needs, and its records of faults.
  inclusive_scan(q, transform(rig.work.in, [&](auto i) { return rig.work.in[i % 2]; }), rig.work.out);
  const Statistics before = statistics();
  for (int round = 0; round < 10; ++round) count_in_bins();
  EXPECT_EQ(statistics().allocations, before.allocations + 1);
  EXPECT_GT(statistics().scratch_bytes, before.scratch_bytes);
  q.finish();
  EXPECT_EQ(statistics().scratch_bytes, before.scratch_bytes);
}

TEST_F(Pool, LeavesAGraphItsBuffers) {
  std::optional buffer = q.allocate<std::uint8_t>(kMiB);
  void* const captured = address_of(*buffer);
  fill(q, *buffer, 0);
  const auto graph = vendor.capture([&] { fill(q, *buffer, 0); });
  buffer.reset();
  EXPECT_NE(address_of(q.allocate<std::uint8_t>(kMiB)), captured);
  q.device().trim();  // the vendor fails the test if this frees it
  vendor.destroy_graph(graph);
}

TEST_F(Pool, LetsOnlyTheQueuesOwnCallsShareAGraphsTemporaries) {
  count_in_bins();
  q.finish();
  const Statistics before = statistics();
  ASSERT_GT(before.cached_bytes, 0U);
  const auto graph = vendor.capture([&] {
    for (int round = 0; round < 10; ++round) count_in_bins();
  });
  count_in_bins();
  q.device().trim();
  EXPECT_EQ(statistics().allocations, before.allocations);
  EXPECT_EQ(statistics().scratch_bytes, before.scratch_bytes + before.cached_bytes);
  std::ignore = q.allocate<std::uint8_t>(before.cached_bytes);
  EXPECT_EQ(statistics().allocations, before.allocations + 1);
  vendor.destroy_graph(graph);
}

TEST(PoolLimit, IsTheUsersToSet) {
  const auto cached_with = [](const char* setting) {
    setenv("UPSWEEP_POOL_MIB", setting, 1);
    FakeVendor vendor;
    const Rig rig(vendor);
    std::ignore = rig.work.q.allocate<std::uint8_t>(80 * kMiB);
    return rig.device.statistics().cached_bytes;
  };
  EXPECT_EQ(cached_with(" 80\r\n"), 80 * kMiB);
  EXPECT_EQ(cached_with("0"), 0U);
  for (const char* bad : {"-1", "1.5", "lots", "99999999999999999999"}) EXPECT_THROW(cached_with(bad), Error) << bad;
  unsetenv("UPSWEEP_POOL_MIB");
}

}  // namespace
}  // namespace upsweep::test
