/* Upsweep for C99. docs/c-and-fortran.md describes the language of the expressions.
 *
 * Every function may be called from any thread. A call that fails sets the handle that it was to make to NULL. */
#ifndef UPSWEEP_UPSWEEP_H
#define UPSWEEP_UPSWEEP_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ---- Errors ---- */

/** UPSWEEP_OK, or the kind of failure. The kinds are those of upsweep::Errc. */
typedef int upsweep_status;
enum {
  UPSWEEP_OK = 0,
  UPSWEEP_INVALID_ARGUMENT = 1,
  UPSWEEP_NO_DEVICE = 2,
  UPSWEEP_OUT_OF_MEMORY = 3,
  UPSWEEP_OUT_OF_RANGE = 4,
  UPSWEEP_UNSUPPORTED = 5,
  UPSWEEP_COMPILE_FAILED = 6,
  UPSWEEP_DEVICE_FAILURE = 7
};

/** The message of this thread's latest failure, or "" if it has had none. The next failure overwrites it. */
const char* upsweep_last_error(void);

/** The library's version, such as "2.0.0". */
const char* upsweep_version(void);

/* ---- Devices ---- */

/** Lasts as long as the process. Two handles to one device are equal. */
typedef struct upsweep_device upsweep_device;

/** UPSWEEP_ and a backend's name in capitals, such as UPSWEEP_CUDA or UPSWEEP_CPU. */
typedef int upsweep_backend;
enum {
#define UPSWEEP_BACKEND_ROW(name, alias, constant, number) constant = (number),
#include "detail/backends.def"
};

/** What a device is. The strings last as long as the process. */
typedef struct upsweep_device_info {
  const char* id;   /**< Such as "cuda:0". */
  const char* name; /**< As its vendor calls it. */
  size_t memory;    /**< In bytes. */
  upsweep_backend backend;
  int exact; /**< Whether its floating-point results have the same bits as every other exact device's. */
  int has_double;
  int is_gpu;
} upsweep_device_info;

/** Takes "auto", "cuda", "opencl:1" or a list such as "hip, cpu". NULL means what UPSWEEP_BACKEND says. */
upsweep_status upsweep_device_by_name(const char* name, upsweep_device** device);
/** These two start every backend that can start. Devices are numbered from 0, as upsweep-info lists them. */
upsweep_status upsweep_device_count(int* count);
upsweep_status upsweep_device_by_number(int number, upsweep_device** device);
upsweep_status upsweep_device_describe(upsweep_device* device, upsweep_device_info* info);

/* ---- Queues ---- */

/** Work that runs in order on one device. On a GPU it runs after the call returns. */
typedef struct upsweep_queue upsweep_queue;

upsweep_status upsweep_queue_create(upsweep_device* device, upsweep_queue** queue);
upsweep_status upsweep_queue_device(const upsweep_queue* queue, upsweep_device** device);
/** Waits for all the work so far, and reports any error that it met. */
upsweep_status upsweep_finish(upsweep_queue* queue);
/** Waits for the queue's work, and reports nothing. Its buffers stay valid. NULL is ignored. */
void upsweep_queue_destroy(upsweep_queue* queue);

/* ---- Buffers ---- */

/** The type of an item. A UPSWEEP_BOOL is a byte that holds 0 or 1; the 16-bit floats travel as their bits. */
typedef int upsweep_type;
enum {
  UPSWEEP_BOOL = 1,
  UPSWEEP_INT8 = 2,
  UPSWEEP_UINT8 = 3,
  UPSWEEP_INT16 = 4,
  UPSWEEP_UINT16 = 5,
  UPSWEEP_INT32 = 6,
  UPSWEEP_UINT32 = 7,
  UPSWEEP_INT64 = 8,
  UPSWEEP_UINT64 = 9,
  UPSWEEP_FLOAT = 10,
  UPSWEEP_DOUBLE = 11,
  UPSWEEP_HALF = 12,
  UPSWEEP_BFLOAT16 = 13
};

/** Items of one type in one device's memory. */
typedef struct upsweep_buffer upsweep_buffer;

/** A new buffer of `count` items, with unspecified contents. */
upsweep_status upsweep_allocate(upsweep_queue* queue, upsweep_type type, size_t count, upsweep_buffer** buffer);
/** A new buffer with a copy of the items. */
upsweep_status upsweep_upload(upsweep_queue* queue, upsweep_type type, const void* items, size_t count,
                              upsweep_buffer** buffer);
/** Copies items in. `type` and `count` must be the buffer's. The items may be changed as soon as this returns. */
upsweep_status upsweep_write(upsweep_queue* queue, upsweep_buffer* buffer, upsweep_type type, const void* items,
                             size_t count);
/** Waits as upsweep_finish does, and copies the items out. `type` and `count` must be the buffer's. */
upsweep_status upsweep_read(upsweep_queue* queue, const upsweep_buffer* buffer, upsweep_type type, void* items,
                            size_t count);
/** A new handle to `count` items of the same memory, from `offset` on. The two may be destroyed in either order. */
upsweep_status upsweep_buffer_slice(upsweep_buffer* buffer, size_t offset, size_t count, upsweep_buffer** slice);
/** These two give 0 for NULL. */
size_t upsweep_buffer_size(const upsweep_buffer* buffer);
upsweep_type upsweep_buffer_type(const upsweep_buffer* buffer);
/** The memory is freed once no handle and no pending work uses it. NULL is ignored. */
void upsweep_buffer_destroy(upsweep_buffer* buffer);

/* ---- Your own streams and memory ----
 *
 * `backend` says whose handle is meant, and a queue or buffer of another backend is refused. What you lend stays yours,
 * and must outlive the work that uses it. */

/** A queue that works in a cudaStream_t, hipStream_t or cl_command_queue. */
upsweep_status upsweep_queue_wrap(upsweep_backend backend, void* stream, upsweep_queue** queue);
/** A buffer over a device pointer, a cl_mem or, for UPSWEEP_CPU, a host pointer. Nothing is copied. */
upsweep_status upsweep_buffer_wrap(upsweep_queue* queue, upsweep_backend backend, upsweep_type type, void* memory,
                                   size_t count, upsweep_buffer** buffer);
/** The same for memory that must not be written. */
upsweep_status upsweep_buffer_wrap_const(upsweep_queue* queue, upsweep_backend backend, upsweep_type type,
                                         const void* memory, size_t count, upsweep_buffer** buffer);
/** The stream in which the queue works. */
upsweep_status upsweep_queue_native(const upsweep_queue* queue, upsweep_backend backend, void** stream);
/** The first item lies `offset` bytes into `memory`. Only in a cl_mem can that be other than 0. */
upsweep_status upsweep_buffer_native(const upsweep_buffer* buffer, upsweep_backend backend, void** memory,
                                     size_t* offset);

/* ---- Map, reduce and scan ---- */

/** An expression past either of the first two is UPSWEEP_UNSUPPORTED. */
enum { UPSWEEP_MAX_EXPRESSION_LENGTH = 4096, UPSWEEP_MAX_EXPRESSION_DEPTH = 64, UPSWEEP_MAX_NAME_LENGTH = 63 };

/** What a name in an expression stands for: {.name = "x", .buffer = x}, or
 *  {.name = "a", .type = UPSWEEP_FLOAT, .value = &a}. The value is copied during the call. */
typedef struct upsweep_argument {
  const char* name;
  const upsweep_buffer* buffer;
  upsweep_type type;
  const void* value;
} upsweep_argument;

/** Sets each item of `out` to `expression`, such as "a * x + y". */
upsweep_status upsweep_map(upsweep_queue* queue, const char* expression, upsweep_buffer* out,
                           const upsweep_argument* arguments, size_t argument_count);

/* The rest combine the items that `expression` gives.
 *   op    NULL for a sum; a built-in operator such as "max" or "*"; or an associative expression in `left` and `right`.
 *         A reduce also takes "exact_sum".
 *   init  NULL for none, or an expression of one value, such as "0" or "start". */

/** Writes the total to `out`, which has one item. */
upsweep_status upsweep_reduce(upsweep_queue* queue, const char* expression, upsweep_buffer* out, const char* op,
                              const char* init, const upsweep_argument* arguments, size_t argument_count);
/** out[i] combines `init` and the items up to and including item i. */
upsweep_status upsweep_inclusive_scan(upsweep_queue* queue, const char* expression, upsweep_buffer* out, const char* op,
                                      const char* init, const upsweep_argument* arguments, size_t argument_count);
/** out[i] combines `init` and the items before item i. An `out` that is one item longer also gets the total. */
upsweep_status upsweep_exclusive_scan(upsweep_queue* queue, const char* expression, upsweep_buffer* out, const char* op,
                                      const char* init, const upsweep_argument* arguments, size_t argument_count);

/** The same, for each `row_length` items on their own. A reduce writes one item a row. */
upsweep_status upsweep_reduce_rows(upsweep_queue* queue, const char* expression, size_t row_length, upsweep_buffer* out,
                                   const char* op, const char* init, const upsweep_argument* arguments,
                                   size_t argument_count);
upsweep_status upsweep_inclusive_scan_rows(upsweep_queue* queue, const char* expression, size_t row_length,
                                           upsweep_buffer* out, const char* op, const char* init,
                                           const upsweep_argument* arguments, size_t argument_count);
upsweep_status upsweep_exclusive_scan_rows(upsweep_queue* queue, const char* expression, size_t row_length,
                                           upsweep_buffer* out, const char* op, const char* init,
                                           const upsweep_argument* arguments, size_t argument_count);

/** The same, for the items from each offset up to the next. `offsets` is an expression of integers that go from 0 to
 *  the number of items, and never fall. A reduce writes one item a segment. */
upsweep_status upsweep_reduce_by_offsets(upsweep_queue* queue, const char* expression, const char* offsets,
                                         upsweep_buffer* out, const char* op, const char* init,
                                         const upsweep_argument* arguments, size_t argument_count);
upsweep_status upsweep_inclusive_scan_by_offsets(upsweep_queue* queue, const char* expression, const char* offsets,
                                                 upsweep_buffer* out, const char* op, const char* init,
                                                 const upsweep_argument* arguments, size_t argument_count);
upsweep_status upsweep_exclusive_scan_by_offsets(upsweep_queue* queue, const char* expression, const char* offsets,
                                                 upsweep_buffer* out, const char* op, const char* init,
                                                 const upsweep_argument* arguments, size_t argument_count);

/* ---- Bins, groups and selections ----
 *
 * Every text is an expression. `count` is a buffer of one UPSWEEP_INT64 or UPSWEEP_UINT64, so no call waits for it. It
 * gets the number of results, which go to the start of the outputs. If those have no room for them all, or an index
 * names no bin, the next wait gives UPSWEEP_OUT_OF_RANGE. */

/** counts[b] is how many of the indices are b. */
upsweep_status upsweep_histogram(upsweep_queue* queue, const char* indices, upsweep_buffer* counts,
                                 const upsweep_argument* arguments, size_t argument_count);
/** out[b] combines `init` and the items whose index is b. */
upsweep_status upsweep_reduce_by_index(upsweep_queue* queue, const char* expression, const char* indices,
                                       upsweep_buffer* out, const char* op, const char* init,
                                       const upsweep_argument* arguments, size_t argument_count);
/** Reduces the items of each key, and writes the keys and results in ascending order of key. `keys_out` may be NULL. */
upsweep_status upsweep_group_by(upsweep_queue* queue, const char* expression, const char* keys,
                                upsweep_buffer* keys_out, upsweep_buffer* out, upsweep_buffer* count, const char* op,
                                const char* init, const upsweep_argument* arguments, size_t argument_count);
/** Copies the items for which `condition` is not 0, in order. */
upsweep_status upsweep_copy_if(upsweep_queue* queue, const char* expression, const char* condition, upsweep_buffer* out,
                               upsweep_buffer* count, const upsweep_argument* arguments, size_t argument_count);
/** Copies the first of each run of equal items. */
upsweep_status upsweep_unique(upsweep_queue* queue, const char* expression, upsweep_buffer* out, upsweep_buffer* count,
                              const upsweep_argument* arguments, size_t argument_count);

/* ---- Sorting and searching ----
 *
 * Equal items keep their order. -0 equals +0, and NaNs are equal and the greatest. `positions` is a buffer of integers,
 * which count from 0, and within the row if there are rows. Of two outputs, either may be NULL. */

typedef int upsweep_order;
enum { UPSWEEP_ASCENDING = 0, UPSWEEP_DESCENDING = 1 };

/** `out` may be the buffer that `expression` names. */
upsweep_status upsweep_sort(upsweep_queue* queue, const char* expression, upsweep_buffer* out, upsweep_order order,
                            const upsweep_argument* arguments, size_t argument_count);
upsweep_status upsweep_sort_rows(upsweep_queue* queue, const char* expression, size_t row_length, upsweep_buffer* out,
                                 upsweep_order order, const upsweep_argument* arguments, size_t argument_count);

/** Sorts the keys, and moves each value with its key. */
upsweep_status upsweep_sort_by_key(upsweep_queue* queue, const char* keys, const char* values, upsweep_buffer* keys_out,
                                   upsweep_buffer* values_out, upsweep_order order, const upsweep_argument* arguments,
                                   size_t argument_count);
upsweep_status upsweep_sort_by_key_rows(upsweep_queue* queue, const char* keys, const char* values, size_t row_length,
                                        upsweep_buffer* keys_out, upsweep_buffer* values_out, upsweep_order order,
                                        const upsweep_argument* arguments, size_t argument_count);

/** Writes where each item of the sorted order comes from. */
upsweep_status upsweep_argsort(upsweep_queue* queue, const char* expression, upsweep_buffer* positions,
                               upsweep_order order, const upsweep_argument* arguments, size_t argument_count);
upsweep_status upsweep_argsort_rows(upsweep_queue* queue, const char* expression, size_t row_length,
                                    upsweep_buffer* positions, upsweep_order order, const upsweep_argument* arguments,
                                    size_t argument_count);

/** Fills the outputs with the start of the sorted order, or of each row's. UPSWEEP_DESCENDING gives the greatest. */
upsweep_status upsweep_top_k(upsweep_queue* queue, const char* expression, upsweep_buffer* values,
                             upsweep_buffer* positions, upsweep_order order, const upsweep_argument* arguments,
                             size_t argument_count);
upsweep_status upsweep_top_k_rows(upsweep_queue* queue, const char* expression, size_t row_length,
                                  upsweep_buffer* values, upsweep_buffer* positions, upsweep_order order,
                                  const upsweep_argument* arguments, size_t argument_count);

/** The least or greatest item, of all or of each row: the first NaN, or else the first of equals. */
upsweep_status upsweep_argmin(upsweep_queue* queue, const char* expression, upsweep_buffer* positions,
                              upsweep_buffer* values, const upsweep_argument* arguments, size_t argument_count);
upsweep_status upsweep_argmin_rows(upsweep_queue* queue, const char* expression, size_t row_length,
                                   upsweep_buffer* positions, upsweep_buffer* values, const upsweep_argument* arguments,
                                   size_t argument_count);
upsweep_status upsweep_argmax(upsweep_queue* queue, const char* expression, upsweep_buffer* positions,
                              upsweep_buffer* values, const upsweep_argument* arguments, size_t argument_count);
upsweep_status upsweep_argmax_rows(upsweep_queue* queue, const char* expression, size_t row_length,
                                   upsweep_buffer* positions, upsweep_buffer* values, const upsweep_argument* arguments,
                                   size_t argument_count);

/** For each item of `sought`, how many of `sorted` go before it; how many do not go after it. Nothing checks that
 *  `sorted` is in that order. Numbers of different types compare by their true values. */
upsweep_status upsweep_lower_bound(upsweep_queue* queue, const char* sorted, const char* sought,
                                   upsweep_buffer* positions, upsweep_order order, const upsweep_argument* arguments,
                                   size_t argument_count);
upsweep_status upsweep_upper_bound(upsweep_queue* queue, const char* sorted, const char* sought,
                                   upsweep_buffer* positions, upsweep_order order, const upsweep_argument* arguments,
                                   size_t argument_count);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
