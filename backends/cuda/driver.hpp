// The calls to CUDA's driver that HIP's NVIDIA platform needs too.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>

#include "gpu/whereabouts.hpp"

namespace upsweep::cuda {

std::string explain(CUresult status);

/// Throws unless the status is success. `action` says what was being done.
void check(CUresult status, const char* action);

/// These two throw `invalid_argument` for what belongs to any context but a device's primary one.
int ordinal_of(CUstream stream);
gpu::Whereabouts find_memory(void* address);
/// For what has been allocated in the capture that the stream is in, if any. Only the graph knows of that as yet.
gpu::Whereabouts find_in_capture(CUstream stream, void* address);

/// Throws `invalid_argument` for the legacy stream while a blocking stream is being captured, when any work on it would
/// spoil that capture. So does `check`, on the status of asking such a stream about capture, which spoils nothing.
void refuse_to_spoil_capture(CUstream stream);

/// The id of the capture that the stream is in, which is unique in the process. 0 if there is none, or it is spoilt.
std::uint64_t capture_id(CUstream stream);

/// Has `release(data)` called once the graph that the stream is being captured into, its clones and its executables
/// have gone, and their launches have ended. That may be on a thread of the driver's, which must not call the driver.
/// Returns false if that cannot be promised, and `release` is then never called.
bool tie_to_graph(CUstream stream, void (*release)(void*), void* data);

}  // namespace upsweep::cuda
