// The HIP plugin on fake runtimes of ROCm 5, 6 and 7, with fake and real releases of hipRTC.

#include <array>
#include <fstream>
#include <upsweep/hip.hpp>

#include "hip/api.hpp"
#include "machine.hpp"

namespace upsweep::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Hip : public Machine {
 protected:
  static std::string runtime_name(int major) { return "libamdhip64.so." + std::to_string(major); }
  static fs::path rocm(int major) { return fake("rocm" + std::to_string(major)); }
  static FakeGpu& runtime(int major) { return load(rocm(major) / "lib" / runtime_name(major)); }
  static std::string why_unusable() { return Machine::why_unusable(plugin("hip")); }

  /// Loads a copy of a fake runtime, which has no library beside it.
  [[nodiscard]] FakeGpu& lone_runtime(int major, const std::string& name) const {
    fs::copy(rocm(major) / "lib" / runtime_name(major), place(name));
    return load(place(name));
  }

  void expect_real_compiler(int major, const char* hiprtc, const char* known, const char* unknown) const {
    if (!fs::exists(hiprtc)) GTEST_SKIP() << "no hipRTC of ROCm " << major << " was found";
    FakeGpu& gpu = lone_runtime(major, runtime_name(major));
    link("libhiprtc.so." + std::to_string(major), hiprtc);
    gpu.architecture = unknown;
    EXPECT_THAT(why_unusable(), AllOf(HasSubstr(unknown), HasSubstr("install a newer ROCm")));
    gpu.architecture = known;
    expect_work(Queue(Device("hip")), gpu);
    EXPECT_THAT(gpu.image, StartsWith("\177ELF"));
  }

  /// The blocks that a long scan launches, over those that one compute unit's shared memory holds.
  static std::size_t units_filled(const FakeGpu& gpu) {
    const Queue queue{Device("hip")};
    const auto buffer = queue.allocate<float>(1 << 24);
    inclusive_scan(queue, buffer, buffer);
    return gpu.blocks / ((64 << 10) / gpu.shared_bytes);
  }
};

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture a parameter
class EachRocm : public Hip, public testing::WithParamInterface<int> {};

INSTANTIATE_TEST_SUITE_P(, EachRocm, testing::Values(5, 6, 7), testing::PrintToStringParamName());

TEST_P(EachRocm, IsFoundWithItsOwnHiprtc) {
  const std::string major = std::to_string(GetParam());
  set("ROCM_PATH", rocm(GetParam()));
  const Queue queue{Device("hip")};
  EXPECT_EQ(queue.device().info().name, "Fake of HIP " + major);
  const FakeGpu& gpu = runtime(GetParam());
  expect_work(queue, gpu);
  EXPECT_EQ(gpu.image, "hipRTC " + major + " --gpu-architecture=" + gpu.architecture);
}

TEST_P(EachRocm, WrapsMemoryThatWasMappedInChunks) {
  alignas(16) static std::array<char, 4000> memory;
  char* const start = memory.data();
  FakeGpu& gpu = runtime(GetParam());
  const Queue queue{Device("hip")};
  gpu.ranges = {{start, 1000}, {start + 1000, 1000}, {start + 2000, 1000}};
  EXPECT_EQ(hip::wrap(queue, start + 500, 2500).size(), 2500U);
  EXPECT_THAT([&] { return hip::wrap(queue, start + 2500, 501); }, fails_with(Errc::out_of_range, "room for 500"));
  EXPECT_THAT([&] { return hip::wrap(queue, start + 3000, 1); }, fails_with(Errc::invalid_argument, "cannot reach"));
  gpu.fails_to_give_ranges = true;
  EXPECT_EQ(hip::wrap(queue, start + 2500, 500).size(), 500U);
  EXPECT_EQ(gpu.last_error, 0) << "the program would meet this in its own checks";
}

TEST_P(EachRocm, TheLegacyStreamWorksEvenDuringACapture) {
  FakeGpu& gpu = runtime(GetParam());
  gpu.captured_stream = &gpu;
  gpu.captured_stream_blocks = true;
  const auto legacy = reinterpret_cast<hipStream_t>(1);  // NOLINT(performance-no-int-to-ptr)
  for (hipStream_t stream : {hipStream_t{}, legacy}) {
    const Queue queue = hip::wrap(stream);
    expect_work(queue, gpu);
    EXPECT_EQ(hip::native(queue), stream);
    EXPECT_EQ(hip::Api::capture_id(stream), 0U);
  }
  EXPECT_EQ(gpu.last_error, 0);
}

TEST_F(Hip, TakesTheRuntimeThatTheProgramHasLoaded) {
  runtime(5);
  set("ROCM_PATH", rocm(7));
  EXPECT_EQ(Device("hip").info().name, "Fake of HIP 5");
}

// CMakeLists.txt puts all three on the loader's path.
TEST_F(Hip, TakesTheNewestThatTheLoaderFinds) { EXPECT_EQ(Device("hip").info().name, "Fake of HIP 7"); }

TEST_F(Hip, TakesLibrariesWhoseNamesHaveNoVersionAsInPytorch) {
  const FakeGpu& gpu = lone_runtime(7, "torch/lib/libamdhip64.so");
  link("torch/lib/libhiprtc.so", rocm(7) / "lib/libhiprtc.so.7");
  expect_work(Queue(Device("hip")), gpu);
  EXPECT_THAT(gpu.image, StartsWith("hipRTC 7"));
}

TEST_F(Hip, NamesABrokenRuntimeInRocmPath) {
  std::ofstream(place("rocm/lib/libamdhip64.so.6")).close();
  set("ROCM_PATH", place("rocm"));
  EXPECT_THAT(why_unusable, fails_with(Errc::no_device, "rocm/lib/libamdhip64.so.6"));
}

TEST_F(Hip, TakesNoHiprtcOfAnotherRelease) {
  std::ignore = lone_runtime(7, runtime_name(7));
  link("libhiprtc.so.6", rocm(6) / "lib/libhiprtc.so.6");
  EXPECT_THAT(why_unusable(), HasSubstr("there is no " + place("libhiprtc.so.7").string()));
}

TEST_F(Hip, RefusesAnUnknownMajorRelease) {
  runtime(7).version = 80000000;
  EXPECT_THAT(why_unusable(), HasSubstr("is of HIP 8"));
}

TEST_F(Hip, FillsBothUnitsOfAnRdnaPair) {
  FakeGpu& gpu = runtime(6);
  gpu.architecture = "gfx1100";
  gpu.lanes = 32;
  EXPECT_EQ(units_filled(gpu), 2U * 48);
}

TEST_F(Hip, FillsEachUnitOfCdnaOnce) { EXPECT_EQ(units_filled(runtime(6)), 48U); }

TEST_F(Hip, TiesAnObjectToAGraphFromRocm632) {
  FakeGpu& gpu = runtime(6);
  gpu.version = 60342133;
  EXPECT_FALSE(ties_to_graph<hip::Api>(gpu));
  gpu.version = 60342134;
  EXPECT_TRUE(ties_to_graph<hip::Api>(gpu));
  gpu.graph_refuses_objects = true;
  EXPECT_FALSE(ties_to_graph<hip::Api>(gpu));
  EXPECT_EQ(gpu.last_error, 0);
}

TEST_F(Hip, TiesNothingWhereThereAreNoUserObjects) { EXPECT_FALSE(ties_to_graph<hip::Api>(runtime(5))); }

TEST_F(Hip, CompilesWithRealRocm5) { expect_real_compiler(5, HIPRTC5, "gfx90a:sramecc+:xnack-", "gfx1201"); }

TEST_F(Hip, CompilesWithRealRocm6) { expect_real_compiler(6, HIPRTC6, "gfx942:sramecc+:xnack-", "gfx9999"); }

}  // namespace
}  // namespace upsweep::test
