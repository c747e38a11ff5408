#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <upsweep/device.hpp>
#include <vector>

#include "suite.hpp"

namespace bench {

/// A suite, and the devices whose results are compared with it. Several backends may drive the same GPU.
struct Entry {
  std::unique_ptr<Suite> suite;
  std::vector<upsweep::DeviceInfo> devices;

  [[nodiscard]] Suite& selected() const {
    suite->select();
    return *suite;
  }
};

/// Upsweep on each device, and each suite of peers that runs on the same hardware. Arrays have `bytes` bytes.
std::vector<Entry> line_up(const std::vector<upsweep::Device>& devices, std::size_t bytes);

/// The peers that this program was built with.
std::string describe_peers();

}  // namespace bench
