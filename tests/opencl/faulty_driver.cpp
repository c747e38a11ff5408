// An OpenCL driver whose platforms and devices each have one thing wrong. It can be listed, and no more.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

const cl_icd_dispatch* dispatch_table() noexcept;

/// A platform or a device. The loader expects each to start with the table.
struct Object {
  const cl_icd_dispatch* table;
  std::string_view name;
};

template <std::size_t Count>
std::array<Object, Count> objects(const char* const (&names)[Count]) noexcept {
  std::array<Object, Count> all{};
  for (std::size_t i = 0; i < Count; ++i) all[i] = {dispatch_table(), names[i]};
  return all;
}

auto platforms = objects({"Broken", "Empty", "Mixed"});
auto devices = objects({"Mute", "Ancient", "Backwards", "Offline", "Sound CPU", "Sound GPU"});

std::string_view name_of(const void* handle) { return static_cast<const Object*>(handle)->name; }

template <class Handle>
cl_int list(Object* all, std::size_t count, cl_uint room, Handle* handles, cl_uint* counted) {
  if (counted != nullptr) *counted = static_cast<cl_uint>(count);
  for (std::size_t i = 0; i < std::min<std::size_t>(count, room); ++i) handles[i] = reinterpret_cast<Handle>(all + i);
  return CL_SUCCESS;
}

/// Where a clGet...Info function puts its answer.
struct Reply {
  std::size_t room;
  void* destination;
  std::size_t* size;

  [[nodiscard]] cl_int bytes(const void* source, std::size_t count) const {
    if (size != nullptr) *size = count;
    if (destination == nullptr) return CL_SUCCESS;
    if (room < count) return CL_INVALID_VALUE;
    std::memcpy(destination, source, count);
    return CL_SUCCESS;
  }
  [[nodiscard]] cl_int text(std::string_view literal) const { return bytes(literal.begin(), literal.size() + 1); }
  template <class Number>
  [[nodiscard]] cl_int number(Number value) const {
    return bytes(&value, sizeof value);
  }
};

cl_int platform_ids(cl_uint room, cl_platform_id* handles, cl_uint* counted) {
  return list(platforms.data(), platforms.size(), room, handles, counted);
}

cl_int platform_info(cl_platform_id platform, cl_platform_info property, std::size_t room, void* to,
                     std::size_t* size) {
  const Reply reply{room, to, size};
  if (property == CL_PLATFORM_EXTENSIONS) return reply.text("cl_khr_icd");
  return reply.text(property == CL_PLATFORM_VERSION ? "OpenCL 1.2" : name_of(platform));
}

cl_int device_ids(cl_platform_id platform, cl_device_type, cl_uint room, cl_device_id* handles, cl_uint* counted) {
  if (name_of(platform) == "Broken") return CL_OUT_OF_RESOURCES;
  if (name_of(platform) == "Empty") return CL_DEVICE_NOT_FOUND;
  const bool has_sound_devices = std::getenv("FAULTY_DRIVER_HAS_SOUND_DEVICES") != nullptr;
  return list(devices.data(), devices.size() - (has_sound_devices ? 0 : 2), room, handles, counted);
}

cl_int device_info(cl_device_id device, cl_device_info property, std::size_t room, void* to, std::size_t* size) {
  const Reply reply{room, to, size};
  const std::string_view name = name_of(device);
  if (name == "Mute") return CL_INVALID_DEVICE;
  switch (property) {
    case CL_DEVICE_NAME:
      return reply.text(name);
    case CL_DEVICE_VERSION:
      return reply.text(name == "Ancient" ? "OpenCL 1.1" : "OpenCL 1.2");
    case CL_DEVICE_PROFILE:
      return reply.text("FULL_PROFILE");
    case CL_DEVICE_EXTENSIONS:
      return reply.text("cl_khr_fp16");
    case CL_DEVICE_AVAILABLE:
      return reply.number<cl_bool>(CL_TRUE);
    case CL_DEVICE_COMPILER_AVAILABLE:
      return reply.number<cl_bool>(name != "Offline");
    case CL_DEVICE_ENDIAN_LITTLE:
      return reply.number<cl_bool>(name != "Backwards");
    case CL_DEVICE_TYPE:
      return reply.number<cl_device_type>(name == "Sound CPU" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return reply.number<cl_ulong>(1 << 30);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return reply.number<cl_device_fp_config>(CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    default:
      return CL_INVALID_VALUE;
  }
}

const cl_icd_dispatch* dispatch_table() noexcept {
  static cl_icd_dispatch table;
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceIDs = device_ids;
  table.clGetDeviceInfo = device_info;
  return &table;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
  return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
