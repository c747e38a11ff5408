// The CUDA plugin on fake drivers, with real releases of NVRTC.

#include <array>
#include <fstream>
#include <tuple>
#include <upsweep/cuda.hpp>
#include <vector>

#include "cuda/api.hpp"
#include "cuda/nvrtc_search.hpp"
#include "machine.hpp"

namespace upsweep::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kCubin = "\177ELF";

class Cuda : public Machine {
 protected:
  static FakeGpu& driver(int version) { return load(fake("cuda" + std::to_string(version) + "/libcuda.so.1")); }
  static std::string why_unusable() { return Machine::why_unusable(plugin("cuda")); }
};

/// Both releases are installed where the search looks, 13 before 12.
class CudaWithNvrtc : public Cuda {
 protected:
  void SetUp() override {
    Cuda::SetUp();
    if (!fs::exists(NVRTC12) || !fs::exists(NVRTC13)) GTEST_SKIP() << "NVRTC 12 and 13 were not both found";
    link("toolkit/lib64/libnvrtc.so.13", NVRTC13);
    link("venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12", NVRTC12);
    set("CUDA_HOME", place("toolkit"));
    set("VIRTUAL_ENV", place("venv"));
  }

  /// Opens the device and works on it. Returns the log.
  static std::string log_of_work(const FakeGpu& gpu) {
    set("UPSWEEP_LOG", "1");
    testing::internal::CaptureStderr();
    EXPECT_NO_THROW(expect_work(Queue(Device("cuda")), gpu));
    return testing::internal::GetCapturedStderr();
  }
};

struct Pairing {
  int driver;
  int capability;
  int nvrtc;
};

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture a parameter
class CudaPairing : public CudaWithNvrtc, public testing::WithParamInterface<Pairing> {};

TEST_P(CudaPairing, GetsACubinFromTheRightNvrtc) {
  FakeGpu& gpu = driver(GetParam().driver);
  gpu.capabilities = {GetParam().capability};
  EXPECT_THAT(log_of_work(gpu), HasSubstr("takes NVRTC " + std::to_string(GetParam().nvrtc)));
  EXPECT_THAT(gpu.image, StartsWith(kCubin));
}

INSTANTIATE_TEST_SUITE_P(, CudaPairing,
                         testing::Values(Pairing{12000, 90, 12}, Pairing{12080, 80, 12}, Pairing{13000, 90, 13},
                                         Pairing{13000, 70, 12}),
                         [](const auto& test) {
                           return "Driver" + std::to_string(test.param.driver) + "Gpu" +
                                  std::to_string(test.param.capability);
                         });

TEST_F(CudaWithNvrtc, GivesPtxForANewGpuIfTheDriverCanReadIt) {
  FakeGpu& gpu = driver(12080);
  gpu.version = 12090;
  gpu.capabilities = {990};
  EXPECT_THAT(log_of_work(gpu), HasSubstr("takes NVRTC 12"));
  EXPECT_THAT(gpu.image, HasSubstr(".entry upsweep_"));
}

TEST_F(CudaWithNvrtc, RefusesPtxThatIsNewerThanTheDriver) {
  driver(12000).capabilities = {990};
  set("UPSWEEP_NVRTC", NVRTC12);
  if (cuda::choose_nvrtc(90, 12000).version == 12000) GTEST_SKIP() << "this NVRTC is 12.0, so no driver is older";
  EXPECT_THAT(why_unusable(), HasSubstr("its PTX is newer than the driver"));
}

TEST_F(CudaWithNvrtc, TakesTheNamedNvrtc) {
  set("UPSWEEP_NVRTC", place("venv"));
  EXPECT_THAT(log_of_work(driver(13000)), HasSubstr(fs::canonical(NVRTC12).string()));
}

TEST_F(CudaWithNvrtc, TakesANameWithSpacesAndALineEndAroundIt) {
  set("UPSWEEP_NVRTC", " " + place("venv").string() + " \r\n");
  EXPECT_THAT(log_of_work(driver(13000)), HasSubstr(fs::canonical(NVRTC12).string()));
}

TEST_F(CudaWithNvrtc, TakesNoOtherIfTheNamedOneCannotServe) {
  FakeGpu& gpu = driver(12080);
  set("UPSWEEP_NVRTC", NVRTC13);
  EXPECT_THAT(why_unusable(), AllOf(HasSubstr("UPSWEEP_NVRTC="), HasSubstr("is newer than the driver")));
  gpu.version = 13000;
  gpu.capabilities = {70};
  EXPECT_THAT(why_unusable(), AllOf(HasSubstr("capability 7.0"), HasSubstr("no longer compiles")));

  set("UPSWEEP_NVRTC", place("absent"));
  EXPECT_THAT(why_unusable(), HasSubstr("absent: cannot open"));
  set("UPSWEEP_NVRTC", place("empty/"));
  EXPECT_THAT(why_unusable(), HasSubstr("empty/: no libnvrtc.so.12 or libnvrtc.so.13 was found"));
  set("UPSWEEP_NVRTC", fake("cuda12080/libcuda.so.1"));
  EXPECT_THAT(why_unusable(), HasSubstr("lacks nvrtc"));
}

// No NVRTC knows this GPU, whichever the machine has.
TEST_F(Cuda, NamesTheWheelToInstall) {
  EXPECT_THAT([] { return cuda::choose_nvrtc(10, 12000); },
              fails_with(Errc::no_device, "`pip install nvidia-cuda-nvrtc-cu12`"));
}

TEST_F(CudaWithNvrtc, LoadsTheBuiltinsFromBesideNvrtc) {
  set("UPSWEEP_NVRTC", place("toolkit"));
  ASSERT_FALSE(gpu::Library::loaded("libnvrtc-builtins"));
  const cuda::Compiler compiler(90, 13000);
  const auto builtins = gpu::Library::loaded("libnvrtc-builtins");
  EXPECT_EQ(builtins ? builtins->path().parent_path() : "", fs::canonical(NVRTC13).parent_path());
}

TEST_F(CudaWithNvrtc, FindsTheWheelsAroundThePlugin) {
  driver(12000);
  set("VIRTUAL_ENV", "");
  const fs::path copy = place("venv/lib/python3.12/site-packages/upsweep/lib/libupsweep_cuda.so");
  fs::copy(plugin("cuda"), copy);
  EXPECT_EQ(Machine::why_unusable(copy), "");
}

TEST_F(CudaWithNvrtc, AnOldGpuHidesNoOther) {
  driver(13000).capabilities = {61, 90};
  EXPECT_EQ(Device("cuda").info().name, "Fake 1");
}

TEST_F(CudaWithNvrtc, WrapsAnArrayThatGrewIntoTheNextReservation) {
  alignas(16) static std::array<char, 4000> memory;
  char* const start = memory.data();
  FakeGpu& gpu = driver(13000);
  const Queue queue{Device("cuda")};
  gpu.ranges = {{start, 1000, true}, {start + 1000, 1000, true}};
  EXPECT_EQ(cuda::wrap(queue, start, 2000).size(), 2000U);
  EXPECT_THAT([&] { return cuda::wrap(queue, start + 1000, 1001); }, fails_with(Errc::out_of_range, "room for 1000"));
  gpu.ranges = {{start, 1000}, {start + 1000, 1000}};
  EXPECT_THAT([&] { return cuda::wrap(queue, start, 1001); }, fails_with(Errc::out_of_range, "room for 1000"));
}

TEST_F(CudaWithNvrtc, AScanOfWideColumnsTakesLittleScratch) {
  driver(13000);
  const Queue queue{Device("cuda")};
  const auto x = queue.allocate<double>(1 << 22);
  const auto wide = transform(x, [](auto v) { return std::tuple(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7); });
  const auto y = queue.allocate<double>(x.size());
  inclusive_scan(queue, columns(wide, 128), sink([&](auto i, auto sums) {
                   store(y, i, std::apply([](auto... sum) { return (sum + ...); }, sums));
                 }));
  const std::size_t scratch = queue.device().statistics().scratch_bytes;
  EXPECT_GT(scratch, 0U);
  EXPECT_LT(scratch, x.size() * 8 * sizeof(double) * 7 / 100);
}

TEST_F(CudaWithNvrtc, ALongTransferNeedsNoCpuBackend) {
  driver(13000);
  set("UPSWEEP_CPU_TARGET", "none such");
  const Queue queue{Device("cuda")};
  EXPECT_THROW(Device("cpu"), Error);
  const std::vector<int> items(3 << 20, 7);
  EXPECT_TRUE(queue.download(queue.upload(items)) == items);
}

TEST_F(CudaWithNvrtc, TheLegacyStreamSpoilsNoCapture) {
  FakeGpu& gpu = driver(13000);
  for (CUstream stream : {CUstream{}, CU_STREAM_LEGACY}) {
    const Queue queue = cuda::wrap(stream);
    const auto buffer = queue.allocate<float>(10);
    const Event event = Queue(queue.device()).record();
    gpu.captured_stream = &gpu;
    gpu.captured_stream_blocks = false;
    expect_work(queue, gpu);

    gpu.captured_stream_blocks = true;
    const auto is_refused = fails_with(Errc::invalid_argument, "legacy default stream");
    EXPECT_THAT([&] { inclusive_scan(queue, buffer, buffer); }, is_refused);
    EXPECT_THAT([&] { return queue.download(buffer); }, is_refused);
    EXPECT_THAT([&] { return queue.record(); }, is_refused);
    EXPECT_THAT([&] { queue.wait(event); }, is_refused);
    EXPECT_THAT([&] { queue.finish(); }, is_refused);
    EXPECT_FALSE(gpu.is_capture_spoilt);
    gpu.captured_stream = nullptr;
    expect_work(queue, gpu);
  }
}

TEST_F(Cuda, TiesAnObjectToAGraph) {
  FakeGpu& gpu = driver(12000);
  EXPECT_TRUE(ties_to_graph<cuda::Api>(gpu));
  gpu.graph_refuses_objects = true;
  EXPECT_FALSE(ties_to_graph<cuda::Api>(gpu));
}

TEST_F(CudaWithNvrtc, WrapsWhatTheCaptureLastAllocatedAtAnAddress) {
  FakeGpu& gpu = driver(12000);
  std::array<char, 100> memory{};
  const Queue queue(Device("cuda"));
  gpu.nodes = {{memory.data(), 20}, {memory.data(), 60}, {}};
  const auto wrap = [&](std::size_t first, std::size_t count) {
    return [&, first, count] { return cuda::wrap(queue, &memory.at(first), count).size(); };
  };
  EXPECT_THAT(wrap(0, 1), fails_with(Errc::invalid_argument, "cannot reach"));
  gpu.captured_stream = cuda::native(queue);
  EXPECT_EQ(wrap(10, 50)(), 50U);
  EXPECT_THAT(wrap(10, 51), fails_with(Errc::out_of_range, "room for 50"));
  EXPECT_THAT(wrap(60, 1), fails_with(Errc::invalid_argument, "cannot reach"));
  gpu.captured_stream = nullptr;
}

TEST_F(Cuda, RefusesAnOldDriver) {
  driver(11040);
  EXPECT_THAT(why_unusable(), HasSubstr("is for CUDA 11.4; update it"));
}

TEST_F(Cuda, NamesWhatADriverLacks) {
  driver(11040).version = 12000;
  EXPECT_THAT(why_unusable(), HasSubstr("lacks cuLaunchKernelEx"));
}

TEST_F(Cuda, RefusesAnOldGpu) {
  driver(12080).capabilities = {61};
  EXPECT_THAT(why_unusable(), HasSubstr("6.1, which is below 7.0; use the opencl backend"));
}

TEST_F(Cuda, ADriverWithNoGpuIsNoUnusableGpu) {
  driver(11040).capabilities = {};
  EXPECT_THAT(why_unusable, fails_with(Errc::no_device, "the driver offers no device"));
}

TEST_F(Cuda, BindsEveryEntryOfNvidiasOwnLibrary) {
  if (!fs::exists(LIBCUDA)) GTEST_SKIP() << "neither the driver nor the toolkit's stub was found";
  const gpu::Library real(LIBCUDA);
  EXPECT_EQ(cuda::driver().library.path(), real.path());
}

TEST_F(Cuda, LooksInEachPlaceInTurn) {
  std::vector<std::string> files;
  const auto install = [&](const char* variable, const std::string& root, const std::string& folder) {
    std::ofstream(files.emplace_back(place(root + "/" + folder + "/libnvrtc.so.12"))).close();
    set(variable, place(root));
  };
  install("CUDA_HOME", "a [b], {c}*", "lib64");
  install("CUDA_PATH", "path", "lib");
  install("CUDAToolkit_ROOT", "root", "lib");
  install("CONDA_PREFIX", "conda", "lib");
  install("VIRTUAL_ENV", "venv", "lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib");
  install("PATH", "linked", "lib/python3.12/site-packages/nvidia/cu13/lib");
  install("PATH", "usr", "local/lib/python3.12/dist-packages/nvidia/cu13/lib");
  install("HOME", "home", ".local/lib/python3.13/site-packages/nvidia/cu13/lib");
  set("PYTHONUSERBASE", "");
  std::ofstream(place("usr/bin/python3.12")).close();
  fs::permissions(place("usr/bin/python3.12"), fs::perms::owner_all);
  link("linked/bin/python3", place("usr/bin/python3.12"));
  set("PATH", place("path").string() + ":" + place("linked/bin").string());

  const auto ours = [&] {
    std::vector<std::string> found = cuda::nvrtc_candidates();
    EXPECT_EQ(found.front(), "libnvrtc.so.13");
    std::erase_if(found, [&](const std::string& file) { return !file.starts_with(place("").string()); });
    return found;
  };
  EXPECT_EQ(ours(), files);

  fs::current_path(place(""));
  set("CUDA_PATH", "path");
  files.erase(files.begin() + 1);
  EXPECT_EQ(ours(), files) << "a relative path must be passed over";
}

}  // namespace
}  // namespace upsweep::test
