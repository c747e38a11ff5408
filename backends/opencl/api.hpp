// OpenCL 1.2, with an owner for every handle and one place where a status is checked.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace upsweep::opencl {

/// The status's name, such as "CL_OUT_OF_RESOURCES".
std::string explain(cl_int status);

/// Throws unless the status is success. `action` says what was being done.
void check(cl_int status, const char* action);

/// Failure to release is ignored: the driver may have shut down before a static destructor runs.
template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { static_cast<void>(Release(handle)); }
};

template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedContext = Owned<cl_context, &clReleaseContext>;
using OwnedEvent = Owned<cl_event, &clReleaseEvent>;
using OwnedKernel = Owned<cl_kernel, &clReleaseKernel>;
using OwnedMemory = Owned<cl_mem, &clReleaseMemObject>;
using OwnedProgram = Owned<cl_program, &clReleaseProgram>;
using OwnedQueue = Owned<cl_command_queue, &clReleaseCommandQueue>;

/// Calls one of the clCreate functions, whose last parameter receives the status.
template <class Owner, class Create, class... Args>
Owner create(const char* action, Create vendor_call, Args... args) {
  cl_int status = CL_SUCCESS;
  Owner owner(vendor_call(args..., &status));
  check(status, action);
  return owner;
}

/// Takes a share in an object of the user's.
template <class Owner, class Retain>
Owner share(Retain vendor_call, typename Owner::pointer handle) {
  check(vendor_call(handle), "keeping an object alive");
  return Owner(handle);
}

/// These three call one of the clGet...Info functions. `subject` is what comes before its size parameter.
template <class Value, class Get, class... Subject>
Value query(Get get, Subject... subject) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some properties are handles
  check(get(subject..., sizeof value, static_cast<void*>(&value), nullptr), "asking the driver for a property");
  return value;
}

template <class Item, class Get, class... Subject>
std::vector<Item> query_list(Get get, Subject... subject) {
  std::size_t bytes = 0;
  check(get(subject..., 0, nullptr, &bytes), "asking the driver for a property");
  std::vector<Item> items(bytes / sizeof(Item));  // NOLINT(bugprone-sizeof-expression): some items are handles
  if (bytes != 0)
    check(get(subject..., bytes, static_cast<void*>(items.data()), nullptr), "asking the driver for a property");
  return items;
}

template <class Get, class... Subject>
std::string query_text(Get get, Subject... subject) {
  std::vector<char> text = query_list<char>(get, subject...);
  text.push_back('\0');
  return text.data();
}

/// A device, as its driver describes it.
struct Hardware {
  cl_device_id id;

  template <class Value>
  [[nodiscard]] Value get(cl_device_info property) const {
    return query<Value>(clGetDeviceInfo, id, property);
  }
  [[nodiscard]] std::string text(cl_device_info property) const { return query_text(clGetDeviceInfo, id, property); }
  [[nodiscard]] bool is(cl_device_type type) const { return (get<cl_device_type>(CL_DEVICE_TYPE) & type) != 0; }
  [[nodiscard]] bool has_extension(std::string_view name) const;
  [[nodiscard]] bool floats_have(cl_device_fp_config features) const;
  [[nodiscard]] cl_platform_id platform() const;
  [[nodiscard]] std::string platform_text(cl_platform_info property) const;

  /// Two drivers that need special care.
  [[nodiscard]] bool is_pocl() const { return platform_text(CL_PLATFORM_NAME) == "Portable Computing Language"; }
  [[nodiscard]] bool is_rusticl() const { return platform_text(CL_PLATFORM_NAME) == "rusticl"; }
};

}  // namespace upsweep::opencl
