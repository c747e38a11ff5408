#include "gpu/plugin.hpp"

#include "gpu/stream_backend.hpp"
#include "hip/api.hpp"

UPSWEEP_DEFINE_PLUGIN(upsweep::gpu::StreamBackend<upsweep::hip::Api>);
