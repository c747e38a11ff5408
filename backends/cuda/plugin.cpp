#include "gpu/plugin.hpp"

#include "cuda/api.hpp"
#include "gpu/stream_backend.hpp"

UPSWEEP_DEFINE_PLUGIN(upsweep::gpu::StreamBackend<upsweep::cuda::Api>);
