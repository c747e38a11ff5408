#include "opencl_shim.hpp"

#include <dlfcn.h>

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace upsweep::test {

Shim& shim() {
  static Shim state;
  return state;
}

}  // namespace upsweep::test

namespace {

using upsweep::test::shim;

template <class Function>
struct Real;

/// The driver's function of a name.
template <class Result, class... Args>
struct Real<Result(Args...)> {
  const char* name;
  int objects_made;  // -1 for a release, which never fails

  Result operator()(Args... args) const {
    if (objects_made >= 0 && shim().countdown.fails()) return fail(args...);
    shim().live_objects += objects_made;
    return reinterpret_cast<Result (*)(Args...)>(dlsym(RTLD_NEXT, name))(args...);
  }

  /// A function that returns a pointer gives its status through its last parameter.
  static Result fail([[maybe_unused]] Args... args) {
    if constexpr (std::is_pointer_v<Result>) {
      if (cl_int* status = std::get<sizeof...(Args) - 1>(std::tuple(args...))) *status = shim().failure;
      return nullptr;
    } else {
      return shim().failure;
    }
  }
};

void note_use(cl_mem memory) {
  const std::scoped_lock lock(shim().mutex);
  if (memory != nullptr) shim().used.insert(memory);
}

template <std::size_t I, class Result, class... Args>
std::tuple_element_t<I, std::tuple<Args...>> parameter_of(Result (*)(Args...));

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
#define PARAMETER(name, i) decltype(parameter_of<i>(name)) p##i
#define ARGUMENT(name, i) p##i
#define LIST_1(each, name) each(name, 0)
#define LIST_2(each, name) LIST_1(each, name), each(name, 1)
#define LIST_3(each, name) LIST_2(each, name), each(name, 2)
#define LIST_4(each, name) LIST_3(each, name), each(name, 3)
#define LIST_5(each, name) LIST_4(each, name), each(name, 4)
#define LIST_6(each, name) LIST_5(each, name), each(name, 5)
#define LIST_7(each, name) LIST_6(each, name), each(name, 6)
#define LIST_9(each, name) LIST_7(each, name), each(name, 7), each(name, 8)
#define LIST_10(each, name) LIST_9(each, name), each(name, 9)
#define SHIM(Result, name, count, objects_made)                                     \
  [[gnu::visibility("default")]] Result name(LIST_##count(PARAMETER, name)) {       \
    return Real<decltype(name)>{#name, objects_made}(LIST_##count(ARGUMENT, name)); \
  }

SHIM(cl_mem, clCreateBuffer, 5, 1)
SHIM(cl_command_queue, clCreateCommandQueue, 4, 1)
SHIM(cl_program, clCreateProgramWithSource, 5, 1)
SHIM(cl_program, clCreateProgramWithBinary, 7, 1)
SHIM(cl_kernel, clCreateKernel, 3, 1)
SHIM(cl_int, clEnqueueMarkerWithWaitList, 4, 1)

SHIM(cl_int, clReleaseMemObject, 1, -1)
SHIM(cl_int, clReleaseCommandQueue, 1, -1)
SHIM(cl_int, clReleaseProgram, 1, -1)
SHIM(cl_int, clReleaseKernel, 1, -1)

SHIM(cl_int, clBuildProgram, 6, 0)
SHIM(cl_int, clEnqueueBarrierWithWaitList, 4, 0)
SHIM(void*, clEnqueueMapBuffer, 10, 0)
SHIM(cl_int, clEnqueueFillBuffer, 9, 0)
SHIM(cl_int, clEnqueueWriteBuffer, 9, 0)
SHIM(cl_int, clFinish, 1, 0)
SHIM(cl_int, clFlush, 1, 0)
SHIM(cl_int, clGetCommandQueueInfo, 5, 0)
SHIM(cl_int, clGetDeviceInfo, 5, 0)
SHIM(cl_int, clGetEventInfo, 5, 0)
SHIM(cl_int, clGetEventProfilingInfo, 5, 0)
SHIM(cl_int, clGetKernelWorkGroupInfo, 6, 0)
SHIM(cl_int, clSetEventCallback, 4, 0)
SHIM(cl_int, clWaitForEvents, 2, 0)

[[gnu::visibility("default")]] cl_int clEnqueueNDRangeKernel(LIST_9(PARAMETER, clEnqueueNDRangeKernel)) {
  const cl_int status = Real<decltype(clEnqueueNDRangeKernel)>{__func__, 0}(LIST_9(ARGUMENT, ));
  const std::scoped_lock lock(shim().mutex);
  if (status == CL_SUCCESS && p8 != nullptr) shim().launches.insert(*p8);
  return status;
}

[[gnu::visibility("default")]] cl_int clSetKernelArg(LIST_4(PARAMETER, clSetKernelArg)) {
  if (p2 == sizeof(cl_mem) && p3 != nullptr) note_use(*static_cast<const cl_mem*>(p3));
  return Real<decltype(clSetKernelArg)>{__func__, 0}(LIST_4(ARGUMENT, ));
}

[[gnu::visibility("default")]] cl_int clEnqueueReadBuffer(LIST_9(PARAMETER, clEnqueueReadBuffer)) {
  note_use(p1);
  return Real<decltype(clEnqueueReadBuffer)>{__func__, 0}(LIST_9(ARGUMENT, ));
}

[[gnu::visibility("default")]] cl_int clReleaseEvent(cl_event event) {
  std::unique_lock lock(shim().mutex);
  shim().live_objects += static_cast<int>(shim().launches.erase(event));  // it was never counted
  lock.unlock();
  return Real<decltype(clReleaseEvent)>{__func__, -1}(event);
}
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
