// The functions that run kernels. Each puts its parameters in a Request.

#include "c/boundary.hpp"
#include "c/request.hpp"

namespace {

upsweep_status run(std::string_view function, const upsweep::c::Request& request) {
  return upsweep::c::guarded(function, [&] { submit(function, request); });
}

}  // namespace

#define UPSWEEP_LIST(...) __VA_ARGS__

/// Defines a function from the parameters between its queue and its arguments, and the fields that they fill.
#define UPSWEEP_DEFINE(name, parameters, fields)                                                                  \
  upsweep_status upsweep_##name(upsweep_queue* queue, UPSWEEP_LIST parameters, const upsweep_argument* arguments, \
                                size_t argument_count) {                                                          \
    return run(__func__,                                                                                          \
               {.queue = queue, UPSWEEP_LIST fields, .arguments = arguments, .argument_count = argument_count});  \
  }

/// Also defines its form for rows, in which `row_length` follows the texts.
#define UPSWEEP_DEFINE_WITH_ROWS(name, texts, text_fields, rest, rest_fields)                                         \
  UPSWEEP_DEFINE(name, (UPSWEEP_LIST texts, UPSWEEP_LIST rest), (UPSWEEP_LIST text_fields, UPSWEEP_LIST rest_fields)) \
  UPSWEEP_DEFINE(name##_rows, (UPSWEEP_LIST texts, size_t row_length, UPSWEEP_LIST rest),                             \
                 (UPSWEEP_LIST text_fields, .row_length = &row_length, UPSWEEP_LIST rest_fields))

#define UPSWEEP_DEFINE_FOLD(name)                                                                                      \
  UPSWEEP_DEFINE_WITH_ROWS(name, (const char* expression), (.items = expression),                                      \
                           (upsweep_buffer * out, const char* op, const char* init),                                   \
                           (.out = out, .op = op, .init = init))                                                       \
  UPSWEEP_DEFINE(name##_by_offsets,                                                                                    \
                 (const char* expression, const char* offsets, upsweep_buffer* out, const char* op, const char* init), \
                 (.items = expression, .second = offsets, .out = out, .op = op, .init = init))

#define UPSWEEP_DEFINE_EXTREME(name)                                              \
  UPSWEEP_DEFINE_WITH_ROWS(name, (const char* expression), (.items = expression), \
                           (upsweep_buffer * positions, upsweep_buffer * values), \
                           (.out = positions, .second_out = values))

#define UPSWEEP_DEFINE_SEARCH(name)                                                                              \
  UPSWEEP_DEFINE(name, (const char* sorted, const char* sought, upsweep_buffer* positions, upsweep_order order), \
                 (.items = sorted, .second = sought, .out = positions, .order = order))

UPSWEEP_DEFINE(map, (const char* expression, upsweep_buffer* out), (.items = expression, .out = out))
UPSWEEP_DEFINE_FOLD(reduce)
UPSWEEP_DEFINE_FOLD(inclusive_scan)
UPSWEEP_DEFINE_FOLD(exclusive_scan)

UPSWEEP_DEFINE(histogram, (const char* indices, upsweep_buffer* counts), (.items = indices, .out = counts))
UPSWEEP_DEFINE(reduce_by_index,
               (const char* expression, const char* indices, upsweep_buffer* out, const char* op, const char* init),
               (.items = expression, .second = indices, .out = out, .op = op, .init = init))
UPSWEEP_DEFINE(group_by,
               (const char* expression, const char* keys, upsweep_buffer* keys_out, upsweep_buffer* out,
                upsweep_buffer* count, const char* op, const char* init),
               (.items = expression, .second = keys, .out = keys_out, .second_out = out, .count = count, .op = op,
                .init = init))
UPSWEEP_DEFINE(copy_if, (const char* expression, const char* condition, upsweep_buffer* out, upsweep_buffer* count),
               (.items = expression, .second = condition, .out = out, .count = count))
UPSWEEP_DEFINE(unique, (const char* expression, upsweep_buffer* out, upsweep_buffer* count),
               (.items = expression, .out = out, .count = count))

UPSWEEP_DEFINE_WITH_ROWS(sort, (const char* expression), (.items = expression),
                         (upsweep_buffer * out, upsweep_order order), (.out = out, .order = order))
UPSWEEP_DEFINE_WITH_ROWS(sort_by_key, (const char* keys, const char* values), (.items = keys, .second = values),
                         (upsweep_buffer * keys_out, upsweep_buffer* values_out, upsweep_order order),
                         (.out = keys_out, .second_out = values_out, .order = order))
UPSWEEP_DEFINE_WITH_ROWS(argsort, (const char* expression), (.items = expression),
                         (upsweep_buffer * positions, upsweep_order order), (.out = positions, .order = order))
UPSWEEP_DEFINE_WITH_ROWS(top_k, (const char* expression), (.items = expression),
                         (upsweep_buffer * values, upsweep_buffer* positions, upsweep_order order),
                         (.out = values, .second_out = positions, .order = order))
UPSWEEP_DEFINE_EXTREME(argmin)
UPSWEEP_DEFINE_EXTREME(argmax)
UPSWEEP_DEFINE_SEARCH(lower_bound)
UPSWEEP_DEFINE_SEARCH(upper_bound)
