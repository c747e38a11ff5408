#include "cuda/driver.hpp"

#include <fmt/core.h>

#include <array>
#include <ranges>
#include <vector>

#include "cuda/entries.hpp"
#include "gpu/device.hpp"

namespace upsweep::cuda {
namespace {

int ordinal_of_primary(CUcontext context, const char* owned) {
  int count = 0;
  check(driver_basics().count_devices(&count), "counting devices");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice device = 0;
    unsigned flags = 0;
    int is_active = 0;
    check(driver().get_device(&device, ordinal), "finding a device");
    check(driver().primary_state(device, &flags, &is_active), "asking about a device");
    if (is_active == 0) continue;  // asking for its context would start it
    CUcontext primary = nullptr;
    check(driver().retain_primary(&primary, device), "opening the device");
    check(driver().release_primary(device), "opening the device");
    if (primary == context) return ordinal;
  }
  throw Error(Errc::invalid_argument,
              fmt::format("the {} belongs to another context; make it in the device's primary context, as CUDA's "
                          "runtime API does",
                          owned));
}

bool is_legacy(CUstream stream) { return stream == nullptr || stream == CU_STREAM_LEGACY; }

bool is_known(CUdeviceptr pointer) {
  CUpointer_attribute name = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* value = &type;
  return driver().pointer_attributes(1, &name, &value, pointer) == CUDA_SUCCESS && type != 0;
}

/// Null unless the stream is in a sound capture.
CUgraph graph_of(CUstream stream) {
  CUstreamCaptureStatus status{};
  CUgraph graph = nullptr;
  const bool is_answered = driver().capture_info(stream, &status, nullptr, &graph, nullptr, nullptr) == CUDA_SUCCESS;
  return is_answered && status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? graph : nullptr;
}

}  // namespace

std::string explain(CUresult status) {
  const char* name = "an unknown error";
  const char* meaning = "";
  if (driver_basics().error_name(status, &name) != CUDA_SUCCESS ||
      driver_basics().error_meaning(status, &meaning) != CUDA_SUCCESS) {
    return fmt::format("error {}", static_cast<int>(status));
  }
  return fmt::format("{} ({})", name, meaning);
}

void check(CUresult status, const char* action) {
  if (status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
    throw Error(Errc::invalid_argument,
                "the queue wraps the legacy default stream, which cannot be used while a blocking stream is being "
                "captured in a graph; end the capture first, or capture a stream made with cudaStreamNonBlocking");
  }
  if (status != CUDA_SUCCESS) throw gpu::vendor_error(action, explain(status), status == CUDA_ERROR_OUT_OF_MEMORY);
}

int ordinal_of(CUstream stream) {
  CUcontext context = nullptr;
  if (is_legacy(stream) || stream == CU_STREAM_PER_THREAD) {
    check(driver().current_context(&context), "asking for the current device");
    if (context == nullptr) return 0;  // as the runtime API would choose
  } else {
    check(driver().stream_context(stream, &context), "asking about the stream");
  }
  return ordinal_of_primary(context, "stream");
}

gpu::Whereabouts find_memory(void* address) {
  // An address that the driver does not know leaves these as they are.
  gpu::Whereabouts found;
  unsigned type = 0;
  unsigned is_managed = 0;
  int ordinal = 0;
  CUcontext context = nullptr;
  CUdeviceptr start = 0;
  std::size_t size = 0;
  std::array names = {CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                      CU_POINTER_ATTRIBUTE_IS_MANAGED,     CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                      CU_POINTER_ATTRIBUTE_CONTEXT,        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                      CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, names.size()> values = {static_cast<void*>(&found.address), &type,  &is_managed, &ordinal,
                                            static_cast<void*>(&context),       &start, &size};
  const auto pointer = reinterpret_cast<CUdeviceptr>(address);
  check(driver().pointer_attributes(names.size(), names.data(), values.data(), pointer), "asking about the memory");
  if (type == 0) return {};
  if (pointer - start < size) found.bytes = size - (pointer - start);
  if (type != CU_MEMORYTYPE_DEVICE || is_managed != 0) return found;
  // Memory from a pool, or mapped by hand, has no context. Another GPU's may have no address here.
  found.address = address;
  found.ordinal = context == nullptr ? ordinal : ordinal_of_primary(context, "memory");
  // The range is a whole reservation, however many chunks are mapped into it, but an array can grow into the next one.
  if (context == nullptr && is_known(start + size)) found.bytes = SIZE_MAX;
  return found;
}

gpu::Whereabouts find_in_capture(CUstream stream, void* address) {
  CUgraph graph = graph_of(stream);
  std::size_t count = 0;
  if (graph != nullptr) check(driver().graph_nodes(graph, nullptr, &count), "asking about the graph");
  if (count == 0) return {};
  std::vector<CUgraphNode> nodes(count);
  check(driver().graph_nodes(graph, nodes.data(), &count), "asking about the graph");
  // The latest come first, as the address of what was freed may have been given out again.
  for (CUgraphNode node : std::views::reverse(nodes)) {
    CUgraphNodeType type{};
    check(driver().node_type(node, &type), "asking about the graph");
    if (type != CU_GRAPH_NODE_TYPE_MEM_ALLOC) continue;
    CUDA_MEM_ALLOC_NODE_PARAMS allocation{};
    check(driver().node_allocation(node, &allocation), "asking about the graph");
    const std::size_t offset = reinterpret_cast<CUdeviceptr>(address) - allocation.dptr;
    if (offset < allocation.bytesize) return {address, allocation.poolProps.location.id, allocation.bytesize - offset};
  }
  return {};
}

void refuse_to_spoil_capture(CUstream stream) {
  CUstreamCaptureStatus status{};
  if (is_legacy(stream)) check(driver().is_capturing(stream, &status), "asking about the stream");
}

std::uint64_t capture_id(CUstream stream) {
  CUstreamCaptureStatus status{};
  cuuint64_t id = 0;
  check(driver().capture_info(stream, &status, &id, nullptr, nullptr, nullptr), "asking about a capture");
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? id : 0;
}

// An object that the graph refuses is left alive, as its end would call `release`.
bool tie_to_graph(CUstream stream, void (*release)(void*), void* data) {
  CUgraph graph = graph_of(stream);
  CUuserObject object = nullptr;
  return graph != nullptr &&
         driver().create_user_object(&object, data, release, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC) == CUDA_SUCCESS &&
         driver().give_to_graph(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE) == CUDA_SUCCESS;
}

}  // namespace upsweep::cuda
