// The kernel's device files, in a folder that stands for the root.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "../native_support.hpp"
#include "devices/gpu_presence.hpp"

namespace upsweep::detail {
namespace {

namespace fs = std::filesystem;

class DeviceFiles : public cpu::NativeTest {
 protected:
  void add(const char* name) {
    fs::create_directory(folder() / "dev");
    std::ofstream(folder() / "dev" / name).put('\n');
  }

  [[nodiscard]] bool shows(Vendor vendor) const { return shown_gpu(vendor, folder()).has_value(); }
  [[nodiscard]] std::string obstacle(Vendor vendor) const {
    return shown_gpu(vendor, folder()).value_or(ShownGpu{"there is no GPU"}).obstacle;
  }

  /// Nothing is closed to root.
  [[noreturn]] void print_obstacle_as_a_user(Vendor vendor) const {
    if (getuid() == 0 && setuid(65534) != 0) std::abort();
    std::fputs(obstacle(vendor).c_str(), stderr);
    std::_Exit(0);
  }
};

TEST_F(DeviceFiles, OfADriverAloneShowNoGpu) {
  EXPECT_FALSE(shows(Vendor::cuda));
  for (const char* name : {"nvidia", "nvidiactl", "nvidia-uvm", "nvidia-nvswitch0", "null"}) add(name);
  EXPECT_FALSE(shows(Vendor::cuda) || shows(Vendor::hip));
}

TEST_F(DeviceFiles, ShowNvidiasGpuOfAnyNumber) {
  add("nvidia13");
  EXPECT_EQ(obstacle(Vendor::cuda), "");
  EXPECT_FALSE(shows(Vendor::hip) || shows(Vendor::opencl) || shows(Vendor::cpu));
}

TEST_F(DeviceFiles, ShowAmdsGpu) {
  add("kfd");
  EXPECT_EQ(obstacle(Vendor::hip), "");
  EXPECT_FALSE(shows(Vendor::cuda));
}

TEST_F(DeviceFiles, ThatAreClosedToTheUserComeWithTheRemedy) {
  add("kfd");
  for (const fs::path& path : {folder(), folder() / "dev"}) fs::permissions(path, fs::perms::all);
  fs::permissions(folder() / "dev/kfd", fs::perms::none);
  EXPECT_EXIT(print_obstacle_as_a_user(Vendor::hip), testing::ExitedWithCode(0), "dev/kfd .*denied.* join the group");
}

}  // namespace
}  // namespace upsweep::detail
