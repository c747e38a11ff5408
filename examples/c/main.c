/* A map, a reduce, two scans and a sort from C. examples/fortran does the same, and prints the same bits. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <upsweep/upsweep.h>

#define ITEMS 1000000
#define ROW_LENGTH 1000

static void check(upsweep_status status) {
  if (status == UPSWEEP_OK) return;
  fprintf(stderr, "%s\n", upsweep_last_error());
  exit(EXIT_FAILURE);
}

/* Prints the buffer's last item, and a sum of the bits of them all. */
static void show(upsweep_queue* q, const char* label, const upsweep_buffer* buffer) {
  static float items[ITEMS];
  const size_t count = upsweep_buffer_size(buffer);
  int64_t checksum = 0;
  check(upsweep_read(q, buffer, UPSWEEP_FLOAT, items, count));
  for (size_t i = 0; i < count; ++i) {
    int32_t bits = 0;
    memcpy(&bits, &items[i], sizeof bits);
    checksum += bits;
  }
  printf("%s %.2f, checksum %" PRId64 "\n", label, items[count - 1], checksum);
}

int main(void) {
  upsweep_device* device = NULL;
  upsweep_queue* q = NULL;
  check(upsweep_device_by_name(NULL, &device)); /* the best device, or the one that UPSWEEP_BACKEND names */
  check(upsweep_queue_create(device, &q));

  static float samples[ITEMS];
  for (int i = 0; i < ITEMS; ++i) samples[i] = (float)(i % 777);

  upsweep_buffer* x = NULL;
  upsweep_buffer* y = NULL;
  upsweep_buffer* total = NULL;
  check(upsweep_upload(q, UPSWEEP_FLOAT, samples, ITEMS, &x));
  check(upsweep_allocate(q, UPSWEEP_FLOAT, ITEMS, &y));
  check(upsweep_allocate(q, UPSWEEP_FLOAT, 1, &total));

  const float a = 0.01F;
  const upsweep_argument names[] = {{.name = "x", .buffer = x}, {.name = "a", .type = UPSWEEP_FLOAT, .value = &a}};

  check(upsweep_map(q, "a * x + sin(x)", x, names, 2));
  check(upsweep_reduce(q, "x", total, NULL, NULL, names, 2));
  show(q, "total", total);
  check(upsweep_inclusive_scan(q, "x", y, NULL, NULL, names, 2));
  show(q, "running sum", y);
  check(upsweep_exclusive_scan_rows(q, "x", ROW_LENGTH, y, "max", "1", names, 2));
  show(q, "peak so far in its row", y);
  check(upsweep_sort(q, "x", y, UPSWEEP_ASCENDING, names, 2));
  show(q, "greatest", y);

  upsweep_buffer_destroy(total);
  upsweep_buffer_destroy(y);
  upsweep_buffer_destroy(x);
  upsweep_queue_destroy(q);
  return 0;
}
