// The one form in which C and Fortran hand over a call that runs kernels.
#pragma once

#include <upsweep/upsweep.h>

#include <cstddef>
#include <string_view>

namespace upsweep::c {

/// What the caller gave, unchecked. `c_request` in the Fortran module has the same layout.
struct Request {
  upsweep_queue* queue;
  const char* items;
  const char* second = nullptr;  ///< The other expression, such as the keys of the items or the values of the keys.
  const std::size_t* row_length = nullptr;
  upsweep_buffer* out = nullptr;  ///< The outputs are in the order of the C function's parameters.
  upsweep_buffer* second_out = nullptr;
  upsweep_buffer* count = nullptr;
  upsweep_order order = UPSWEEP_ASCENDING;
  const char* op = nullptr;
  const char* init = nullptr;
  const upsweep_argument* arguments;
  std::size_t argument_count;
};

/// Does what the C function of that name does, or throws. Positions, indices and offsets count from `first_index`.
void submit(std::string_view function, const Request& request, unsigned first_index = 0);

}  // namespace upsweep::c
