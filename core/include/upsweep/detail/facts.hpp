// What the library says of its devices, as plain views. A program may lay out std::string and std::vector in another
// way than the library does, so neither crosses between them: the headers build the program's own from these.
#pragma once

#include <cstddef>
#include <string>  // for the standard library's settings
#include <string_view>
#include <upsweep/compiler.hpp>

/// Marks a type that holds a string or a container. The tag goes into the symbol of whatever takes, returns or holds
/// that type, so the linker keeps apart the inline code of files that were compiled in different modes. A
/// function that hands out part of such a type needs the tag too.
#ifndef __GLIBCXX__
#define UPSWEEP_DETAIL_MODE_TAG
#elif defined(_GLIBCXX_DEBUG) && _GLIBCXX_USE_CXX11_ABI
#define UPSWEEP_DETAIL_MODE_TAG __attribute__((abi_tag("debug")))
#elif defined(_GLIBCXX_DEBUG)
#define UPSWEEP_DETAIL_MODE_TAG __attribute__((abi_tag("cxx98_debug")))
#elif _GLIBCXX_USE_CXX11_ABI
#define UPSWEEP_DETAIL_MODE_TAG
#else
#define UPSWEEP_DETAIL_MODE_TAG __attribute__((abi_tag("cxx98")))
#endif

namespace upsweep::detail {

class DeviceState;

/// The fields of a DeviceInfo. Its text lives as long as the device.
struct DeviceFacts {
  std::string_view id;
  std::string_view name;
  std::size_t memory;
  bool exact;
  bool has_double;
  bool is_gpu;

  friend bool operator==(const DeviceFacts&, const DeviceFacts&) = default;
};

/// The fields of a BackendInfo. All that it points to lives until the process ends.
struct BackendFacts {
  std::string_view name;
  const DeviceFacts* devices;
  std::size_t device_count;
  std::string_view reason;
};

UPSWEEP_EXPORT DeviceFacts device_facts(const DeviceState& device);

UPSWEEP_EXPORT std::size_t backend_count();
/// Starts the backend if it can. An Error names the public function `name`.
UPSWEEP_EXPORT BackendFacts backend_facts(std::string_view name, std::size_t backend);

/// Throws `out_of_memory` for the public function `name`, which found no room for its result.
[[noreturn]] UPSWEEP_EXPORT void refuse_result_memory(std::string_view name);

}  // namespace upsweep::detail
