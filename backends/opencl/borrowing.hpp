// What the backend needs of a user's queues and memory.
#pragma once

#include <span>

#include "backend/backend.hpp"
#include "opencl/discovery.hpp"

namespace upsweep::opencl {

backend::Home locate(cl_command_queue queue, std::span<const Found> devices);

backend::Borrowed borrow(cl_mem memory, cl_context context);

}  // namespace upsweep::opencl
