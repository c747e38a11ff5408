#pragma once

#include <algorithm>
#include <cstddef>

#include "suite.hpp"
#include "suites/cuda_handles.cuh"

namespace bench {

/// Binds `call(scratch, scratch_bytes)` to scratch memory of the size that it asks for.
template <class Function>
Contender with_scratch(const char* name, Function call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  const DeviceMemory scratch = allocate(std::max<std::size_t>(bytes, 1));
  return {name, Role::peer, [call, scratch, bytes]() mutable { check(call(scratch.get(), bytes)); }};
}

}  // namespace bench
