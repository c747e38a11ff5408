// OpenCL leaves it undefined for one queue to use a `cl_mem` while another writes any part of it.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <set>
#include <upsweep/upsweep.hpp>

#include "opencl_shim.hpp"

namespace upsweep::test {
namespace {

class OpenclQueues : public testing::Test {
 protected:
  static std::set<cl_mem> used_by(const std::function<void()>& calls) {
    shim().used.clear();
    calls();
    EXPECT_FALSE(shim().used.empty());
    return shim().used;
  }

  static bool are_disjoint(const std::set<cl_mem>& a, const std::set<cl_mem>& b) {
    return std::ranges::none_of(a, [&](cl_mem memory) { return b.contains(memory); });
  }

  void gather_from(int index) const {
    map(first, iota<int>(1), out, [&](auto i) { return in[i + index]; });
  }

  Queue first{Device("opencl")};
  Queue second{first.device()};
  Buffer<int> in = first.upload({1, 2, 3});
  Buffer<int> out = first.allocate<int>(1);
};

TEST_F(OpenclQueues, ShareNoMemoryForScalars) {
  const auto total = reduce(first, in);
  second.wait(first.record());
  Scalar<std::int64_t> later;
  Scalar<std::int64_t> twice;
  const auto of_first = used_by([&] { later = reduce(first, in); });
  const auto of_second = used_by([&] { twice = evaluate(second, total + total); });
  EXPECT_TRUE(are_disjoint(of_first, of_second));
  EXPECT_EQ(later.get(), 6);
  EXPECT_EQ(twice.get(), 12);
}

TEST_F(OpenclQueues, ShareNoMemoryForErrors) {
  gather_from(3);
  second.wait(first.record());
  const auto of_first = used_by([&] { gather_from(0); });
  const auto of_second = used_by([&] { EXPECT_THROW(second.finish(), Error); });
  EXPECT_TRUE(are_disjoint(of_first, of_second));
  EXPECT_THROW(first.finish(), Error);
  EXPECT_NO_THROW(first.finish());
}

TEST_F(OpenclQueues, KeepAnErrorThroughManyEventsInBoundedMemory) {
  gather_from(3);
  for (int round = 0; round < 300; ++round) {
    second.wait(first.record());
    gather_from(0);
  }
  EXPECT_LT(first.device().statistics().scratch_bytes, 4U << 20);
  EXPECT_THROW(first.finish(), Error);
  EXPECT_THROW(second.finish(), Error);
}

}  // namespace
}  // namespace upsweep::test
