#include <upsweep/upsweep.h>

/* The whole of what a C program does to scan its own arrays. */
upsweep_status scan_in_c(upsweep_queue* queue, const float* in, float* out, size_t count) {
  upsweep_buffer* x = NULL;
  upsweep_buffer* y = NULL;
  upsweep_status status = upsweep_buffer_wrap_const(queue, UPSWEEP_CPU, UPSWEEP_FLOAT, in, count, &x);
  if (!status) status = upsweep_buffer_wrap(queue, UPSWEEP_CPU, UPSWEEP_FLOAT, out, count, &y);
  const upsweep_argument argument = {.name = "x", .buffer = x};
  if (!status) status = upsweep_inclusive_scan(queue, "x", y, NULL, NULL, &argument, 1);
  if (!status) status = upsweep_finish(queue);
  upsweep_buffer_destroy(x);
  upsweep_buffer_destroy(y);
  return status;
}
