// A machine with the libraries that a test chooses. A process loads those once, so each test needs its own.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <upsweep/upsweep.hpp>

#include "fake_gpu.hpp"
#include "shell.hpp"

namespace upsweep::test {

class Machine : public testing::Test {
 protected:
  void SetUp() override;

  static void set(const char* variable, const std::string& value);

  /// One of the fake libraries that the build made, such as "cuda12000/libcuda.so.1".
  static std::filesystem::path fake(const std::string& name);
  /// Loads a fake driver or runtime, as a program that links it would.
  static FakeGpu& load(const std::filesystem::path& library);

  /// A path in the test's own folder, whose parents are made.
  [[nodiscard]] std::filesystem::path place(const std::string& name) const;
  void link(const std::string& name, const std::filesystem::path& target) const;

  /// The plugin that the library loads for a backend.
  static std::filesystem::path plugin(const std::string& backend);
  /// The message of the backend::UnusableGpu that a plugin throws when asked for its devices, which must be one line.
  /// Empty if it has devices.
  static std::string why_unusable(const std::filesystem::path& plugin);

  /// Makes every kind of call on a stream, and expects each to reach the fake.
  static void expect_work(const Queue& queue, const FakeGpu& gpu);

  static auto fails_with(Errc code, const char* text) {
    return testing::Throws<Error>(testing::AllOf(testing::Property(&Error::code, code),
                                                 testing::Property(&Error::what, testing::HasSubstr(text))));
  }

  /// Expects `Api` to name the capture that a stream is in, and returns whether it ties an object to the graph. That
  /// must be released with the graph if so, and never if not.
  template <class Api>
  static bool ties_to_graph(FakeGpu& gpu) {
    int releases = 0;
    const auto stream = reinterpret_cast<typename Api::Stream>(&releases);
    const auto tie = [&] {
      return Api::tie_to_graph(stream, [](void* count) { ++*static_cast<int*>(count); }, &releases);
    };
    gpu.captured_stream = nullptr;
    EXPECT_EQ(Api::capture_id(stream), 0U);
    EXPECT_FALSE(tie());

    gpu.captured_stream = stream;
    EXPECT_EQ(Api::capture_id(stream), FakeGpu::kCaptureId);
    const bool is_tied = tie();
    EXPECT_EQ(releases, 0);
    gpu.destroy_graph();
    EXPECT_EQ(releases, is_tied ? 1 : 0);
    return is_tied;
  }

 private:
  TemporaryFolder folder_;
};

}  // namespace upsweep::test
