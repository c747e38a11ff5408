// A cl_kernel, through OpenCL 1.2.
#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>
#include <upsweep/detail/launch_arguments.hpp>
#include <upsweep/detail/launch_policy.hpp>
#include <utility>
#include <vector>

namespace upsweep::detail {

/// A kernel holds its arguments, so two threads that launch it must take turns. Every module shares this lock.
UPSWEEP_EXPORT inline std::mutex& cl_arguments_mutex() {
  static std::mutex mutex;
  return mutex;
}

/// One launch.
class ClLaunch {
 public:
  ClLaunch(cl_kernel kernel, cl_command_queue queue)
      : kernel_(kernel), queue_(queue), device_(query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE)) {
    if (query<cl_context>(clGetKernelInfo, kernel, CL_KERNEL_CONTEXT) !=
        query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT)) {
      throw Error(Errc::invalid_argument, "the kernel is of another context; build its program in the queue's");
    }
  }

  void run(const ExecutionPolicy& policy, std::span<const Argument> arguments) {
    const std::size_t shared_bytes = policy.shared_bytes;
    check_argument_count(query<cl_uint>(clGetKernelInfo, kernel_, CL_KERNEL_NUM_ARGS),
                         arguments.size() + (shared_bytes != 0 ? 1 : 0),
                         "; shared_bytes, unless it is 0, counts as a last one, for a __local pointer");
    const Dim3 block = choose_block(policy);
    const Dim3 grid = policy.grid_size.value_or(kBlocksPerUnit *
                                                query<cl_uint>(clGetDeviceInfo, device_, CL_DEVICE_MAX_COMPUTE_UNITS));

    const std::scoped_lock lock(cl_arguments_mutex());
    for (const Argument& argument : arguments) pass(argument);
    if (shared_bytes != 0) pass_shared(shared_bytes);
    if (volume(grid) == 0) return;

    const std::array local = {block.x, block.y, block.z};
    const std::array global = {grid.x * block.x, grid.y * block.y, grid.z * block.z};
    cl_uint dimensions = 3;
    while (dimensions > 1 && global[dimensions - 1] == 1) --dimensions;
    const cl_int status =
        clEnqueueNDRangeKernel(queue_, kernel_, dimensions, nullptr, global.data(), local.data(), 0, nullptr, nullptr);
    if (status != CL_SUCCESS) fail(status, launch_text(grid, block, shared_bytes));
  }

 private:
  // OpenCL has no occupancy query. These fill a compute unit that holds 2048 work-items.
  static constexpr std::size_t kThreads = 256;
  static constexpr std::size_t kBlocksPerUnit = 8;

  struct Release {
    void operator()(cl_mem memory) const { static_cast<void>(clReleaseMemObject(memory)); }
  };
  using OwnedMemory = std::unique_ptr<std::remove_pointer_t<cl_mem>, Release>;

  struct Part {
    cl_mem parent;
    cl_buffer_region region;
    OwnedMemory memory;
  };

  [[noreturn]] static void fail(cl_int status, const std::string& action) {
    // The standard's statuses from CL_INVALID_VALUE down name something invalid. Vendors' own start at -1000, and one
    // of NVIDIA's is for a kernel that has crashed.
    Errc code = status <= CL_INVALID_VALUE && status > -1000 ? Errc::invalid_argument : Errc::device_failure;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) code = Errc::out_of_memory;
    std::string text = "OpenCL error " + std::to_string(status);
    if (status == CL_INVALID_ARG_SIZE) text += ", as its size is not the parameter's";
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) {
      text += ", as the kernel or the device does not take that block_size";
    }
    throw launch_error(code, action, text);
  }

  static void check(cl_int status, const char* action) {
    if (status != CL_SUCCESS) fail(status, action);
  }

  /// Calls one of the clGet...Info functions. `subject` is what comes before its size parameter.
  template <class Value, class Get, class... Subject>
  static Value query(Get get, Subject... subject) {
    Value value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some properties are handles
    check(get(as_taken(subject)..., sizeof value, static_cast<void*>(&value), nullptr), "asking for a property");
    return value;
  }

  static cl_uint as_taken(int property) { return static_cast<cl_uint>(property); }
  template <class Object>
  static Object* as_taken(Object* object) {
    return object;
  }

  template <class Value>
  Value group_property(int property) const {
    return query<Value>(clGetKernelWorkGroupInfo, kernel_, device_, property);
  }

  Dim3 choose_block(const ExecutionPolicy& policy) const {
    const auto most = group_property<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE);
    const auto required = group_property<std::array<std::size_t, 3>>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    const Dim3 block = policy.block_size.value_or(required[0] != 0 ? Dim3(required[0], required[1], required[2])
                                                                   : Dim3(std::min(most, kThreads)));
    check_block(block, most);
    return block;
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(Errc::invalid_argument, "argument " + std::to_string(position_) + " " + cause);
  }

  /// 0 where the driver does not say. It need not, unless the program was built with -cl-kernel-arg-info.
  cl_kernel_arg_address_qualifier address_space() const {
    cl_kernel_arg_address_qualifier space = 0;
    const cl_int status =
        clGetKernelArgInfo(kernel_, position_, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    return status == CL_SUCCESS ? space : 0;
  }

  void set(std::size_t bytes, const void* value) {
    const cl_int status = clSetKernelArg(kernel_, position_, bytes, value);
    if (status != CL_SUCCESS) fail(status, "passing argument " + std::to_string(position_));
    ++position_;
  }

  // A driver would take any number of the right size for a handle, and follow it.
  void pass(const Argument& argument) {
    const cl_kernel_arg_address_qualifier space = address_space();
    const bool takes_memory = space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) refuse("is for a __local pointer; put that last, and set shared_bytes");
    if (argument.kind == Argument::Kind::value && takes_memory) refuse("is a value, but the kernel takes a Buffer");
    if (argument.kind != Argument::Kind::buffer) {
      set(argument.bytes, argument.value);
      return;
    }
    if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) refuse("is a Buffer, but the kernel takes a value");
    cl_mem memory = memory_of(*static_cast<const View*>(argument.value), argument.bytes);
    set(sizeof(cl_mem), static_cast<const void*>(&memory));
  }

  void pass_shared(std::size_t bytes) {
    const cl_kernel_arg_address_qualifier space = address_space();
    if (space != 0 && space != CL_KERNEL_ARG_ADDRESS_LOCAL)
      refuse("is shared_bytes, which is only for a __local pointer");
    set(bytes, nullptr);
    const auto most = query<cl_ulong>(clGetDeviceInfo, device_, CL_DEVICE_LOCAL_MEM_SIZE);
    if (std::max<cl_ulong>(bytes, group_property<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE)) <= most) return;
    throw Error(Errc::invalid_argument, "shared_bytes is " + size_text(bytes) + ", but a block has " +
                                            std::to_string(most) + " in all, the kernel's own included");
  }

  /// Even a slice from the start becomes a sub-buffer, as a kernel may not use both a buffer and a part of it.
  cl_mem memory_of(const View& view, std::size_t item_bytes) {
    if (view.count == 0) return nullptr;
    const NativeMemory native = native_memory(Vendor::opencl, view, Recipient::launch);
    auto* const memory = static_cast<cl_mem>(native.handle);  // never a sub-buffer, which could have none of its own
    const cl_buffer_region region{native.offset, view.count * item_bytes};
    if (region.size == query<std::size_t>(clGetMemObjectInfo, memory, CL_MEM_SIZE)) return memory;

    const std::size_t alignment = query<cl_uint>(clGetDeviceInfo, device_, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    if (region.origin % alignment != 0) {
      refuse("is a slice that starts at byte " + size_text(region.origin) + ", but OpenCL needs a multiple of " +
             size_text(alignment) + " here; pass the whole buffer, and the offset as a number");
    }

    // For the same reason, a slice that is passed twice must be one object.
    for (const Part& part : parts_) {
      if (part.parent == memory && part.region.origin == region.origin && part.region.size == region.size) {
        return part.memory.get();
      }
    }
    cl_int status = CL_SUCCESS;
    OwnedMemory part(clCreateSubBuffer(memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
    check(status, "making a sub-buffer for a slice");
    parts_.push_back({memory, region, std::move(part)});
    return parts_.back().memory.get();
  }

  cl_kernel kernel_;
  cl_command_queue queue_;
  cl_device_id device_;
  cl_uint position_ = 0;
  std::vector<Part> parts_;  ///< Once they are released, the driver keeps each until the kernel ends.
};

template <>
struct Launcher<cl_kernel> {
  static constexpr Vendor kVendor = Vendor::opencl;
  static constexpr const char* kKind = "a cl_kernel";

  template <class Pointer>
  static constexpr bool kTakesPointer = std::is_same_v<Pointer, cl_mem> || std::is_same_v<Pointer, cl_sampler>;

  static void enqueue(cl_kernel kernel, const ExecutionPolicy& policy, void* queue,
                      std::span<const Argument> arguments) {
    ClLaunch(kernel, static_cast<cl_command_queue>(queue)).run(policy, arguments);
  }
};

}  // namespace upsweep::detail
