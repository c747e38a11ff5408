// An OpenCL device's two limits on memory. It needs one on which a buffer can have only part of the whole.

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <upsweep/upsweep.hpp>
#include <vector>

namespace {

namespace up = upsweep;

/// The message with which an allocation is refused.
std::string refusal(const up::Queue& q, std::size_t bytes) try {
  return "allocated " + std::to_string(q.allocate<std::uint8_t>(bytes).size());
} catch (const up::Error& error) {
  EXPECT_EQ(error.code(), up::Errc::out_of_memory);
  return error.what();
}

// PoCL gives one buffer a quarter.
TEST(OpenclMemory, OneBufferIsLimited) {
  const up::Queue q;
  const std::size_t limit = q.device().info().memory / 4;
  const std::string message = refusal(q, limit + 1);
  EXPECT_NE(message.find(std::to_string(limit + 1) + " bytes"), std::string::npos) << message;
  EXPECT_NE(message.find("limit of " + std::to_string(limit)), std::string::npos) << message;
  EXPECT_EQ(q.allocate<std::uint8_t>(limit).size(), limit);
}

TEST(OpenclMemory, RunsOutAtAllocationAndComesBack) {
  const up::Queue q;
  const std::size_t piece = q.device().info().memory * 2 / 9;
  std::vector<up::Buffer<std::uint8_t>> held(4);
  for (auto& buffer : held) buffer = q.allocate<std::uint8_t>(piece);
  const std::string message = refusal(q, piece);
  EXPECT_NE(message.find("out of memory"), std::string::npos) << message;
  held.pop_back();
  EXPECT_EQ(q.allocate<std::uint8_t>(piece).size(), piece);
}

}  // namespace
