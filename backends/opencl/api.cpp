#include "opencl/api.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "gpu/device.hpp"
#include "support/text.hpp"

namespace upsweep::opencl {
namespace {

struct Status {
  cl_int code;
  const char* name;
};

// OpenCL has no call that names a status. These are the ones that the calls made here can return.
#define NAMED(status) (Status{status, #status})
constexpr std::array kStatuses = {
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_QUEUE_PROPERTIES),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED(CL_PLATFORM_NOT_FOUND_KHR),
};
#undef NAMED

}  // namespace

std::string explain(cl_int status) {
  const auto* const known = std::ranges::find(kStatuses, status, &Status::code);
  return known == kStatuses.end() ? fmt::format("error {}", status) : known->name;
}

void check(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  // CL_OUT_OF_RESOURCES does not count, as drivers also give it for a kernel that has crashed.
  const bool is_out_of_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
  throw gpu::vendor_error(action, explain(status), is_out_of_memory);
}

bool Hardware::has_extension(std::string_view name) const {
  const std::string extensions = text(CL_DEVICE_EXTENSIONS);
  return std::ranges::count(detail::split(extensions, ' '), name) != 0;
}

bool Hardware::floats_have(cl_device_fp_config features) const {
  return (get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & features) == features;
}

cl_platform_id Hardware::platform() const { return get<cl_platform_id>(CL_DEVICE_PLATFORM); }

std::string Hardware::platform_text(cl_platform_info property) const {
  return query_text(clGetPlatformInfo, platform(), property);
}

}  // namespace upsweep::opencl
