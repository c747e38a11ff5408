// Who hears of an error that a kernel found.

#include <cstdlib>
#include <functional>
#include <string>
#include <thread>
#include <tuple>

#include "support/child.hpp"
#include "support/folds.hpp"

namespace conformance {
namespace {

/// One item: that of a buffer of three at the index.
auto item_at(const up::Buffer<I32>& x, I32 index) {
  return up::transform(up::iota<I32>(1), [=](auto zero) { return x[zero + index]; });
}

struct Reads {
  up::Queue q;
  up::Buffer<I32> x = q.upload({5, 7, 12});
  up::Buffer<I32> y = q.allocate<I32>(1);

  void map(I32 index) const { up::map(q, item_at(x, index), y); }
  [[nodiscard]] up::Scalar<I64> reduce(I32 index) const { return up::reduce(q, item_at(x, index)); }
};

testing::AssertionResult reports(I32 index, const std::function<void()>& wait) {
  return fails_with(up::Errc::out_of_range, {"index " + std::to_string(index) + ","}, wait);
}

DEVICE_TEST(DelayedErrors, AFaultyScalarThrowsAtEveryGet) {
  const Reads r{q};
  const auto before = r.reduce(0);
  const auto faulty = r.reduce(3);
  const auto other = r.reduce(4);
  const auto after = r.reduce(1);
  const auto derived = up::evaluate(q, faulty + after);
  EXPECT_TRUE(reports(3, [&] { q.finish(); }));
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_TRUE(reports(3, [&] { std::ignore = faulty.get(); }));
    EXPECT_TRUE(reports(4, [&] { std::ignore = other.get(); }));
    EXPECT_TRUE(reports(3, [&] { std::ignore = derived.get(); }));
  }
  EXPECT_TRUE(reports(4, [&] { std::ignore = up::reduce(q, r.x, up::plus, other).get(); }));
  EXPECT_EQ(before.get() + after.get(), 12);
  EXPECT_TRUE(does_ordinary_work(q));
}

DEVICE_TEST(DelayedErrors, ACarryRemembersAFaultyChunk) {
  const Reads r{q};
  const up::Carry<I32> carry;
  up::inclusive_scan(q, item_at(r.x, 3), r.y, up::plus, carry);
  EXPECT_TRUE(reports(3, [&] { q.finish(); }));
  for (const up::Queue& next : {q, up::Queue(up::Device("cpu"))}) {
    const auto total = up::reduce(next, up::iota<I32>(4), up::plus, carry);
    for (int attempt = 0; attempt < 2; ++attempt) EXPECT_TRUE(reports(3, [&] { std::ignore = total.get(); }));
    next.finish();
  }
}

DEVICE_TEST(DelayedErrors, ReachTheThreadThatMadeTheCall) {
  const Reads r{q};
  r.map(3);
  std::jthread([&] {
    r.map(4);
    EXPECT_TRUE(reports(4, [&] { q.finish(); }));
    q.finish();
  }).join();
  EXPECT_TRUE(reports(3, [&] { q.finish(); }));
  q.finish();

  std::jthread([&] { r.map(5); }).join();
  EXPECT_TRUE(reports(5, [&] { q.finish(); }));
  EXPECT_TRUE(does_ordinary_work(q));
}

DEVICE_TEST(DelayedErrors, FollowTheirThreadToAnotherQueue) {
  const Reads r{q};
  r.map(3);
  std::jthread([&] { EXPECT_TRUE(reports(3, [&] { q.finish(); })); }).join();
  const up::Queue next(q.device());
  next.wait(q.record());
  EXPECT_TRUE(reports(3, [&] { std::ignore = next.download(r.y); }));
  EXPECT_TRUE(reports(3, [&] { q.finish(); }));
}

DEVICE_TEST(DelayedErrors, ReachEachQueueThatFollowsOnce) {
  const Reads r{q};
  const up::Queue earlier(q.device());
  const up::Queue second(q.device());
  const up::Queue third(up::Device("cpu"));
  r.map(0);
  earlier.wait(q.record());
  r.map(3);
  const up::Event event = q.record();
  second.wait(event);
  third.wait(second.record());

  earlier.finish();
  EXPECT_TRUE(reports(3, [&] { third.finish(); }));
  EXPECT_TRUE(reports(3, [&] { std::ignore = second.download(r.y); }));
  EXPECT_TRUE(reports(3, [&] { q.finish(); }));
  for (const up::Queue& told : {q, second, third}) {
    told.wait(event);
    told.finish();
  }
  earlier.wait(q.record());
  earlier.finish();
  earlier.wait(event);
  EXPECT_TRUE(reports(3, [&] { earlier.finish(); }));
}

DEVICE_TEST(DelayedErrors, OutliveTheirQueueInAnEvent) {
  const auto record_fault = [&] {
    const Reads r{up::Queue(q.device())};
    r.map(3);
    return r.q.record();
  };
  q.wait(record_fault());
  EXPECT_TRUE(reports(3, [&] { q.finish(); }));
}

DEVICE_TEST(DelayedErrors, SurviveManyCallsWithNoWait) {
  const Reads r{q};
  const auto faulty = r.reduce(3);
  for (int call = 0; call < 2100; ++call) r.map(call % 3);
  const auto sound = r.reduce(2);
  EXPECT_TRUE(reports(3, [&] { q.finish(); }));
  EXPECT_TRUE(reports(3, [&] { std::ignore = faulty.get(); }));
  EXPECT_EQ(sound.get(), 12);
}

CHILD_PROGRAM(leave_errors_unseen) {
  const up::Queue seen;
  Reads{seen}.map(3);
  std::ignore = Reads{seen}.reduce(4);
  EXPECT_TRUE(reports(3, [&] { seen.finish(); }));
  Reads{up::Queue()}.map(5);

  const Reads never_destroyed{up::Queue()};
  never_destroyed.map(6);
  std::exit(testing::Test::HasFailure() ? 1 : 0);
}

DEVICE_TEST(DelayedErrors, ThatNobodySeesGoToStandardError) {
  Child child(q, "leave_errors_unseen");
  ASSERT_TRUE(child.succeeds());
  const auto lines_with = [&](const std::string& words) {
    int count = 0;
    for (std::size_t at = 0; (at = child.output().find(words, at)) != std::string::npos; ++at) ++count;
    return count;
  };
  EXPECT_EQ(lines_with("was never thrown"), 3) << child.output();
  for (const char* index : {"index 4,", "index 5,", "index 6,"}) EXPECT_EQ(lines_with(index), 1) << child.output();
}

}  // namespace
}  // namespace conformance
