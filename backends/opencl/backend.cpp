// The plugin: any OpenCL 1.2 device, through the ICD loader.

#include <algorithm>
#include <memory>
#include <vector>

#include "gpu/plugin.hpp"
#include "opencl/borrowing.hpp"
#include "opencl/device.hpp"
#include "opencl/discovery.hpp"

namespace upsweep::opencl {
namespace {

class Backend final : public backend::Backend {
 public:
  std::vector<DeviceInfo> devices() override {
    std::vector<DeviceInfo> all(found_.size());
    std::ranges::transform(found_, all.begin(), &Found::info);
    return all;
  }

  std::unique_ptr<backend::Device> open(backend::Home home, backend::Host& host) override {
    return open_device(found_[home.index].hardware, static_cast<cl_context>(home.context), host);
  }

  backend::Home locate(void* queue) override { return opencl::locate(static_cast<cl_command_queue>(queue), found_); }

 private:
  std::vector<Found> found_ = discover();
};

}  // namespace
}  // namespace upsweep::opencl

UPSWEEP_DEFINE_PLUGIN(upsweep::opencl::Backend);
