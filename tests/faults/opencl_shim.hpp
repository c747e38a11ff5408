// This program defines some of OpenCL's functions, which then stand between the backend and the real driver.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <atomic>
#include <mutex>
#include <set>

#include "countdown.hpp"

namespace upsweep::test {

struct Shim {
  Countdown countdown;
  cl_int failure = CL_SUCCESS;
  std::atomic<int> live_objects = 0;  ///< Buffers, queues, programs, kernels and markers.
  std::mutex mutex;
  std::set<cl_event> launches;  ///< On PoCL, a kernel keeps the events of its last ones.
  std::set<cl_mem> used;        ///< What has been given to a kernel, or read.
};

Shim& shim();

}  // namespace upsweep::test
