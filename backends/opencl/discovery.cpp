#include "opencl/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <upsweep/error.hpp>

#include "support/text.hpp"

namespace upsweep::opencl {
namespace {

/// Calls clGetPlatformIDs or clGetDeviceIDs, to which an empty list is an error.
template <class Id, class Get, class... Subject>
std::vector<Id> list(const char* action, Get get, Subject... subject) {
  cl_uint count = 0;
  const cl_int status = get(subject..., 0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR || status == CL_DEVICE_NOT_FOUND) return {};
  check(status, action);
  std::vector<Id> ids(count);
  if (count != 0) check(get(subject..., count, ids.data(), nullptr), action);
  return ids;
}

/// Why the kernels cannot run on the device. Empty if they can.
std::string_view obstacle(Hardware hardware) {
  const std::string version = hardware.text(CL_DEVICE_VERSION);
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) return "is older than OpenCL 1.2";
  if (hardware.get<cl_bool>(CL_DEVICE_AVAILABLE) == CL_FALSE) return "is not available";
  if (hardware.get<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return "has no compiler";
  if (hardware.get<cl_bool>(CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) return "is big-endian";
  if (hardware.text(CL_DEVICE_PROFILE) != "FULL_PROFILE" && !hardware.has_extension("cles_khr_int64")) {
    return "has no 64-bit integers";
  }
  return {};
}

DeviceInfo describe(Hardware hardware) {
  DeviceInfo info;
  info.name = detail::trimmed(hardware.text(CL_DEVICE_NAME));
  info.memory = hardware.get<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
  // Only `float` may fall short of IEEE 754: a device that has `double` must have all of it.
  info.exact =
      hardware.floats_have(CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  info.has_double = hardware.has_extension("cl_khr_fp64");
  info.is_gpu = hardware.is(CL_DEVICE_TYPE_GPU);
  return info;
}

/// Whatever goes wrong with one platform or device is noted, and the search goes on.
struct Search {
  std::vector<Found> found;
  std::string passed_over;

  void note(std::string_view name, std::string_view why) { passed_over += fmt::format("; {} {}", name, why); }

  void try_device(Hardware hardware) try {
    if (const std::string_view why = obstacle(hardware); !why.empty()) {
      note(hardware.text(CL_DEVICE_NAME), why);
    } else {
      found.push_back({hardware, describe(hardware)});
    }
  } catch (const Error&) {
    note("a device", "does not answer its driver");
  }

  void try_platform(cl_platform_id platform) {
    std::string name = "a platform";
    try {
      name = query_text(clGetPlatformInfo, platform, cl_platform_info{CL_PLATFORM_NAME});
      const auto ids = list<cl_device_id>("listing devices", clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL);
      if (ids.empty()) note(name, "lists none");
      for (cl_device_id id : ids) try_device({id});
    } catch (const Error&) {
      note(name, "fails to list its devices");
    }
  }
};

}  // namespace

std::vector<Found> discover() {
  const auto platforms = list<cl_platform_id>("listing platforms", clGetPlatformIDs);
  if (platforms.empty()) {
    throw Error(Errc::no_device,
                "there is no OpenCL platform; install a driver, and check that /etc/OpenCL/vendors or OCL_ICD_VENDORS "
                "names it");
  }
  Search search;
  for (cl_platform_id platform : platforms) search.try_platform(platform);
  if (search.found.empty()) {
    throw Error(Errc::no_device,
                fmt::format("no OpenCL device can be used{}; check the drivers with clinfo", search.passed_over));
  }
  std::ranges::stable_partition(search.found, [](const Found& device) { return device.info.is_gpu; });
  return search.found;
}

}  // namespace upsweep::opencl
