#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <upsweep/compiler.hpp>

namespace upsweep {

/// The kind of an Error.
enum class Errc : std::uint8_t {
  invalid_argument = 1,  ///< The call was refused, and wrote nothing. Bad offsets alone are found as it runs.
  no_device,             ///< The named backend or device cannot start.
  out_of_memory,         ///< An allocation failed. The queue stays usable.
  out_of_range,          ///< A slice, or an index inside a lambda, lies outside its buffer.
  unsupported,           ///< The device cannot do this work, or the work is past a stated limit.
  compile_failed,        ///< The device's compiler refused a kernel.
  device_failure,        ///< The device or its driver reported a fault.
};

/// What every call throws. The message names the call, the device, the cause and the remedy.
class UPSWEEP_EXPORT Error : public std::runtime_error {
 public:
  Error(Errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Errc code() const noexcept { return code_; }

 private:
  Errc code_;
};

}  // namespace upsweep
