#pragma once

#include <string>
#include <upsweep/error.hpp>

namespace upsweep::backend {

/// A `no_device` for a GPU that the driver offers but the backend cannot use. The message gives the reason and the
/// remedy, on one line.
struct UnusableGpu : Error {
  explicit UnusableGpu(const std::string& message) : Error(Errc::no_device, message) {}
};

}  // namespace upsweep::backend
