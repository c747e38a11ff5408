#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <tuple>
#include <upsweep/error.hpp>

#include "backend/unusable_gpu.hpp"
#include "hip/amd.hpp"
#include "hip/entries.hpp"
#include "hip/platform.hpp"
#include "hip/status.hpp"
#include "support/log.hpp"

namespace upsweep::hip {
namespace {

/// ROCm 6.3.2. From then on, an executable graph keeps its user objects until its launches have ended.
constexpr int kFirstToKeepUserObjects = 60342134;

// The only flags of hipUserObjectCreate and hipGraphRetainUserObject, which the header of ROCm 5.2 lacks.
constexpr unsigned kNoDestructorSync = 1;
constexpr unsigned kMoveUserObject = 1;

/// A runtime that the program loaded itself may be of any release, and another major one may have other structs.
void check_release() {
  const int major = release() / 10000000;
  if (major >= 5 && major <= 7) return;
  throw backend::UnusableGpu(fmt::format("{} is of HIP {}; use a ROCm with HIP 5, 6 or 7, or the opencl backend",
                                         runtime().library.path().string(), major));
}

/// No attribute gives it.
std::string architecture(int ordinal) {
  check_release();
  FirstProperties properties{};
  check(runtime().properties(&properties, ordinal), "asking for a device's architecture");
  return properties.architecture;
}

/// An unknown address is an error up to ROCm 5, and has no device pointer after that. The values of the memory's type
/// changed in ROCm 6, so that is not read.
hipPointerAttribute_t facts_about(const void* address) {
  hipPointerAttribute_t facts{};
  return forgotten(runtime().pointer_attributes(&facts, address)) == hipSuccess ? facts : hipPointerAttribute_t{};
}

/// The runtime gives only one chunk of memory that was mapped in several, and has no safe way to tell such memory from
/// any other. So a range is known to end only where no other follows it.
std::size_t bytes_from(void* address) {
  void* start = nullptr;
  std::size_t size = 0;
  if (forgotten(runtime().address_range(&start, &size, address)) != hipSuccess) return SIZE_MAX;
  const char* const end = static_cast<char*>(start) + size;
  if (facts_about(end).devicePointer != nullptr) return SIZE_MAX;
  return static_cast<std::size_t>(end - static_cast<char*>(address));
}

}  // namespace

const char* Platform::remedy() { return "check rocminfo, HIP_VISIBLE_DEVICES and your access to /dev/kfd"; }

gpu::Target Platform::target(int ordinal) {
  const std::size_t units = units_in_multiprocessor(architecture(ordinal));
  return amd_target(attribute(ordinal, hipDeviceAttributeWarpSize),
                    units * attribute(ordinal, hipDeviceAttributeMultiprocessorCount),
                    attribute(ordinal, hipDeviceAttributeMaxSharedMemoryPerBlock));
}

Compiler Platform::compiler(int ordinal) { return amd_compiler(architecture(ordinal)); }

// AMD's devices are always open.
void Platform::retain(int ordinal) {
  detail::log("hip: GPU {} takes the runtime {} and the hipRTC of {}", ordinal, runtime().library.path().string(),
              hiprtc().library.path().string());
}

// Any kernel may have all of the shared memory.
hipError_t Platform::allow_shared_bytes(hipFunction_t /*function*/, std::size_t /*bytes*/) { return hipSuccess; }

int Platform::ordinal_of(hipStream_t stream) {
  int ordinal = 0;
  // The null stream, hipStreamLegacy where there is one, and hipStreamPerThread.
  if (reinterpret_cast<std::uintptr_t>(stream) <= 2) {
    check(runtime().current_device(&ordinal), "asking for the current device");
  } else {
    ordinal = runtime().stream_device(stream);
  }
  if (ordinal < 0) throw Error(Errc::invalid_argument, "HIP does not know the stream; has it been destroyed?");
  return ordinal;
}

gpu::Whereabouts Platform::find_memory(void* address) {
  const hipPointerAttribute_t facts = facts_about(address);
  if (facts.devicePointer == nullptr || facts.isManaged != 0 || facts.hostPointer != nullptr)
    return {facts.devicePointer, std::nullopt};
  return {facts.devicePointer, facts.device, bytes_from(address)};
}

// AMD's runtime makes such memory known at once, so `find_memory` has found it.
gpu::Whereabouts Platform::find_in_capture(hipStream_t /*stream*/, void* /*address*/) { return {}; }

// The null stream is never captured. Asking it fails while a blocking stream is, although AMD's runtime, unlike CUDA,
// lets work on it go ahead and leaves the capture sound.
hipError_t Platform::ask_about_capture(hipStream_t stream, hipStreamCaptureStatus* status) {
  *status = hipStreamCaptureStatusNone;
  return plain(stream) == nullptr ? hipSuccess : runtime().is_capturing(stream, status);
}

void Platform::refuse_to_spoil_capture(hipStream_t /*stream*/) {}

std::uint64_t Platform::capture_id(hipStream_t stream) {
  if (plain(stream) == nullptr) return 0;
  hipStreamCaptureStatus status{};
  unsigned long long id = 0;
  check(runtime().capture_info(stream, &status, &id, nullptr, nullptr, nullptr), "asking about a capture");
  return status == hipStreamCaptureStatusActive ? id : 0;
}

// An object that the graph refuses is left alive, as its end would call `release`.
bool Platform::tie_to_graph(hipStream_t stream, void (*release)(void*), void* data) {
  const auto succeeded = [](hipError_t status) { return forgotten(status) == hipSuccess; };
  int version = 0;
  hipStreamCaptureStatus status{};
  hipGraph_t graph = nullptr;
  void* object = nullptr;
  return plain(stream) != nullptr && succeeded(runtime().version(&version)) && version >= kFirstToKeepUserObjects &&
         succeeded(runtime().capture_info(stream, &status, nullptr, &graph, nullptr, nullptr)) &&
         status == hipStreamCaptureStatusActive &&
         succeeded(runtime().create_user_object(&object, data, release, 1, kNoDestructorSync)) &&
         succeeded(runtime().give_to_graph(graph, object, 1, kMoveUserObject));
}

void Platform::exchange_capture_mode(hipStreamCaptureMode& mode) { std::ignore = runtime().exchange_mode(&mode); }

}  // namespace upsweep::hip
