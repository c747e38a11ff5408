// The line that `auto` writes when it passes over a GPU. Backends start once, so each case has a process of its own.

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <string>
#include <upsweep/device.hpp>

#include "devices/gpu_presence.hpp"

namespace upsweep::test {
namespace {

using Environment = std::map<std::string, std::string>;

[[noreturn]] void choose_twice(Environment environment, const std::string& id) {
  environment.insert({{"STAND_IN_cuda", "no GPU"}, {"STAND_IN_opencl", "no GPU"}, {"STAND_IN_cpu", "no GPU"}});
  clearenv();
  for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
  std::_Exit(Device().id() == id && Device().id() == id ? 0 : 1);
}

/// `told` is all of standard error.
void expect_choice(const Environment& environment, const std::string& id, const std::string& told) {
  EXPECT_EXIT(choose_twice(environment, id), testing::ExitedWithCode(0), testing::Eq(told));
}

std::string line(const std::string& id, const std::string& reasons) {
  return "upsweep: passed over a GPU, and chose " + id + ". " + reasons + ". UPSWEEP_BACKEND=" + id +
         " silences this.\n";
}

const std::string kUnusable = "cuda cannot start: the driver is too old; update it";
const std::string kInexact =
    "opencl cannot start: the floats of Small are not exact; name opencl:0 to use it all the same";

class Auto : public testing::Test {
  void SetUp() override {
    if (detail::shown_gpu(detail::Vendor::hip, "/")) GTEST_SKIP() << "this machine's AMD GPU would be passed over too";
  }
};

TEST_F(Auto, SaysOnceWhyItPassedOverAGpu) {
  expect_choice({{"STAND_IN_cuda", "unusable"}}, "cpu:0", line("cpu:0", kUnusable));
  expect_choice({{"STAND_IN_opencl", "inexact"}, {"UPSWEEP_BACKEND", " Auto "}}, "cpu:0", line("cpu:0", kInexact));
  expect_choice({{"STAND_IN_cuda", "busy"}}, "cpu:0",
                line("cpu:0", "cuda cannot start: another process has the GPU; end it"));
}

TEST_F(Auto, PutsAllItsReasonsOnOneLine) {
  expect_choice({{"STAND_IN_cuda", "unusable"}, {"STAND_IN_opencl", "inexact"}}, "cpu:0",
                line("cpu:0", kUnusable + ". " + kInexact));
}

TEST_F(Auto, SaysWhyItTookALaterGpu) {
  expect_choice({{"STAND_IN_cuda", "unusable"}, {"STAND_IN_opencl", "exact"}}, "opencl:0", line("opencl:0", kUnusable));
}

TEST_F(Auto, SaysNothingWithNoGpu) { expect_choice({}, "cpu:0", ""); }

TEST_F(Auto, SaysNothingOfAnInexactGpuBesideTheOneItTook) {
  expect_choice({{"STAND_IN_opencl", "inexact and exact"}}, "opencl:1", "");
  expect_choice({{"STAND_IN_cuda", "exact"}, {"STAND_IN_opencl", "inexact"}}, "cuda:0", "");
}

TEST_F(Auto, SaysNothingOfHiddenGpus) {
  for (const char* none : {"", "-1"}) {
    expect_choice({{"STAND_IN_cuda", "unusable"}, {"CUDA_VISIBLE_DEVICES", none}}, "cpu:0", "");
    for (const char* variable : {"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"}) {
      expect_choice({{"STAND_IN_opencl", "inexact"}, {variable, none}}, "cpu:0", "");
    }
  }
}

TEST_F(Auto, SpeaksOfGpusThatAreNotAllHidden) {
  expect_choice({{"STAND_IN_cuda", "unusable"}, {"CUDA_VISIBLE_DEVICES", "1"}}, "cpu:0", line("cpu:0", kUnusable));
  expect_choice({{"STAND_IN_cuda", "unusable"}, {"HIP_VISIBLE_DEVICES", "-1"}}, "cpu:0", line("cpu:0", kUnusable));
}

TEST(NamedBackends, PassOverAGpuInSilence) {
  for (const char* names : {"cpu", "cpu:0", "cuda, cpu"}) {
    expect_choice({{"STAND_IN_cuda", "unusable"}, {"UPSWEEP_BACKEND", names}}, "cpu:0", "");
  }
}

}  // namespace
}  // namespace upsweep::test
