// The plugin: any OpenCL 1.2 device, through the ICD loader.

#include <algorithm>
#include <memory>
#include <vector>

#include "gpu/plugin.hpp"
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

  std::unique_ptr<backend::Device> open(std::size_t index, backend::Host& host) override {
    return open_device(found_[index].hardware, host);
  }

 private:
  std::vector<Found> found_ = discover();
};

}  // namespace
}  // namespace upsweep::opencl

UPSWEEP_DEFINE_PLUGIN(upsweep::opencl::Backend);
