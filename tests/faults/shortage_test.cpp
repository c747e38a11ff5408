// Memory that really runs out.

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <ranges>
#include <string>
#include <tuple>

#include "rig.hpp"

namespace upsweep::test {
namespace {

testing::AssertionResult runs_out(const std::vector<std::string>& words, const std::function<void()>& call) try {
  call();
  return testing::AssertionFailure() << "nothing was thrown";
} catch (const Error& error) {
  const std::string message = error.what();
  const auto is_said = [&](const std::string& word) { return message.find(word) != std::string::npos; };
  return testing::AssertionResult(error.code() == Errc::out_of_memory && std::ranges::all_of(words, is_said))
         << message;
}

class FullDevice : public testing::Test {
 protected:
  void leave_free(std::size_t bytes) { vendor.capacity -= vendor.free_bytes() - bytes; }

  /// Leaves no room but that of a buffer which only the queue still holds.
  void drop_a_busy_buffer(const Queue& owner, std::size_t bytes) {
    fill(owner, owner.allocate<std::uint8_t>(bytes), 0);
    leave_free(0);
  }

  FakeVendor vendor;
  Rig rig{vendor, 1 << 16};
  const Work& w = rig.work;
};

TEST_F(FullDevice, SaysWhatWasAskedAndWhatIsFree) {
  leave_free(999);
  EXPECT_TRUE(runs_out({"1000 bytes", "999 are free"}, [&] { std::ignore = w.q.allocate<char>(1000); }));
  EXPECT_TRUE(runs_out({"inclusive_scan", "999 are free"}, [&] { inclusive_scan(w.q, w.in, w.out); }));
  EXPECT_EQ(w.q.allocate<char>(999).size(), 999U);
  EXPECT_EQ(w.q.download(w.in), w.items);
}

TEST_F(FullDevice, GivesADroppedBuffersRoomToAnother) {
  const Queue other(w.q.device());
  drop_a_busy_buffer(other, 1000);
  EXPECT_NO_THROW(std::ignore = w.q.allocate<char>(1000));
}

TEST_F(FullDevice, GivesADroppedBuffersRoomToScratch) {
  drop_a_busy_buffer(w.q, 1 << 20);
  EXPECT_NO_THROW(inclusive_scan(w.q, w.in, w.out));
}

TEST_F(FullDevice, GivesItToTheScratchOfAnotherQueue) {
  const Queue other(w.q.device());
  drop_a_busy_buffer(other, 1 << 20);
  EXPECT_NO_THROW(inclusive_scan(w.q, w.in, w.out));
}

// The fake runs no kernel, so the input is known to be whole only if none was launched but a check of offsets.
TEST(FullDeviceInPlace, RunsOutBeforeAnyLaunch) {
  for (const std::string name : {"sort", "wide_sort", "sort_by_offsets", "partition"}) {
    FakeVendor vendor;
    Rig rig(vendor, 1 << 18);
    vendor.capacity -= vendor.free_bytes();
    const std::uint64_t checks = name == "sort_by_offsets" ? 1 : 0;
    std::uint64_t launched = vendor.launched;
    std::size_t room = 0;
    for (; runs_out({}, [&] { step_named(name).run(rig.work); }); room += room / 8 + 64) {
      ASSERT_LE(vendor.launched - launched, checks) << name << ", with " << room << " bytes free";
      launched = vendor.launched;
      vendor.capacity += room / 8 + 64;
    }
    EXPECT_GT(room, 1U << 20) << name;
    EXPECT_NO_THROW(step_named(name).run(rig.work)) << name;
  }
}

/// Lets the process map only so much more, for as long as this lives.
class AddressLimit {
 public:
  explicit AddressLimit(std::size_t more) {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit lower{pages * static_cast<std::size_t>(getpagesize()) + more, before_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_AS, &lower), 0);
  }
  AddressLimit(const AddressLimit&) = delete;
  AddressLimit& operator=(const AddressLimit&) = delete;
  ~AddressLimit() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

TEST(FullHost, SaysWhatWasAskedAndWhatIsFree) {
  constexpr std::size_t kCount = 25'000'000;
  const Work w(Device("cpu"), 64);
  const auto large = w.q.allocate<int>(kCount);
  const AddressLimit limit(10 << 20);
  const auto says = [](const char* call) {
    return std::vector<std::string>{call, "100000000 bytes", "are free on the host", "limited to"};
  };
  EXPECT_TRUE(runs_out(says("Queue::allocate"), [&] { std::ignore = w.q.allocate<int>(kCount); }));
  EXPECT_TRUE(runs_out(says("Queue::download"), [&] { std::ignore = w.q.download(large); }));
  EXPECT_TRUE(runs_out(says("Queue::write"), [&] { w.q.write(large, std::views::iota(0, int{kCount})); }));
  EXPECT_EQ(w.q.download(w.in), w.items);
}

}  // namespace
}  // namespace upsweep::test
