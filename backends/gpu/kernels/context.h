// What a kernel knows about its call. The generated functions follow this file, and the kernels call them by name:
//
//   Acc                             the accumulator; `pack` and `unpack` move it to and from words
//   pack_item, unpack_item          the same for item `k` of several in a row, which have no marks
//   Acc seed(c)                     the init or the identity, else zeros
//   Acc combine(c, left, right)     the operator. An Acc of zeros is safe to give it, whatever it does
//
//   Inputs                          the raw words of INPUT_GROUP consecutive items of every input stream
//   fetch_group(c, &in, first)      reads them, with as few accesses as their alignment allows
//   expect_items(c, first, count)   says that these will soon be read
//   Acc load_item(c, &in, k, index)
//   Acc load_one(c, index)          both steps for a lone item
//
//   Outputs                         the same for OUTPUT_GROUP items of every output stream
//   store_item(c, &out, k, index, value)
//   flush_group(c, &out, first)
//   store_one(c, index, value)
//   store_before_last               the same for any item but the last, where only flagged items have results
//
// A map has no accumulator. Its `store_item` takes `&in` in the place of `value`, and its `store_one` takes neither.
// If it defers atomic additions, they call `defer_add`, and `add_to_target` makes one.
//
// A map of lines moves some streams with `fetch_apart` and `flush_apart`, as `moves_apart` in plan.hpp says.
// EACH_INPUT_APART(move) and EACH_OUTPUT_APART(move) are `move(number, member)` for each of their words.
//
// `count_of(c)` is ir::Program::count. A reduce or scan of segments also has `Segment segment_at(c, number)`, as there;
// `place_of(c, number)`, which reports no bad offset; and `expect_segment(c, number)`. For totals, see passes.h.
//
// A histogram has Acc for an item, its loads, `tally`, `table(c)`, and EACH_TERM(take), which is `take(number, plane,
// value)` for each term of `item`.
//
// A kernel that orders items has Acc for an item, `load_one`, `store_one` and `expect_items`, and also:
//
//   Key key_of(c, item)             KEY_WORDS of KeyWord, the least significant first; for a comparison, the item
//   bool precedes(c, key, key)
//   load_second, offset_of, tally   as in ir::Program
//   Acc with_position(item, n)      fills in the position, if the item has one
//   get_home, set_home              (c, index, number) reach an item in the output's memory; expect_homes prefetches

#define THREADS (LANES * WARPS)  // apart from any look-back warps

typedef struct {
  Header header;
  u64 words[WORDS_ARE_SPILLED ? 1 : WORD_COUNT];  // each buffer's offset and size, then the host's scalars
} Parameters;

// A thread's first fault. It stays in registers until the kernel ends, so that checking an index takes no branch.
typedef struct {
  u32 cause;
  u64 index;
  u64 count;
} Fault;

#define NO_FAULT 0xFFFFFFFFU

typedef struct {
  Header header;
#if WORDS_ARE_SPILLED
  const GLOBAL u64* words;
#else
  const u64* words;
#endif
  GLOBAL u8* scratch;
  Fault* fault;
  LOCAL u8* arena;  // all of the block's shared memory
  CONTEXT_BUFFERS
} Context;

#define KERNEL_PARAMETERS                                            \
  const Parameters parameters, GLOBAL u8 *scratch, GLOBAL u8 *fault, \
      GLOBAL u64 *spilled BUFFER_PARAMETERS ARENA_PARAMETER

#if WORDS_ARE_SPILLED
#define WORDS_SOURCE spilled
#else
#define WORDS_SOURCE parameters.words
#endif

// Goes before a kernel's body, in which `c` is the Context.
#define DEFINE_KERNEL(name, blocks)                       \
  FUNCTION void name##_body(const Context* c);            \
  KERNEL(BLOCK_THREADS, blocks) name(KERNEL_PARAMETERS) { \
    DECLARE_ARENA                                         \
    Fault noted = {NO_FAULT, 0, 0};                       \
    Context context;                                      \
    context.header = parameters.header;                   \
    context.words = WORDS_SOURCE;                         \
    context.scratch = scratch;                            \
    context.fault = &noted;                               \
    context.arena = (LOCAL u8*)arena;                     \
    await_previous_kernel();                              \
    BIND_BUFFERS                                          \
    if (cut_to_count(&context)) name##_body(&context);    \
    report_fault(&context, fault);                        \
  }                                                       \
  FUNCTION void name##_body(const Context* c)

FUNCTION u32 lane(void) { return thread_index() % LANES; }
FUNCTION u32 warp(void) { return WARPS == 1 ? 0 : thread_index() / LANES; }

// The index of a line's first item, in an array whose lines have this length.
FUNCTION u64 line_origin(const Context* c, u64 line, u64 length) {
  if (!IS_COLUMNS) return HAS_LINES ? line * length : 0;
  return line + line / c->header.stride * c->header.stride * (length - 1);
}

FUNCTION u64 line_stride(const Context* c) { return IS_COLUMNS ? c->header.stride : 1; }

// Returns `is_fine`.
FUNCTION bool check(const Context* c, bool is_fine, u32 cause, u64 index, u64 count) {
  const bool is_first = !is_fine & (c->fault->cause == NO_FAULT);
  c->fault->cause = is_first ? cause : c->fault->cause;
  c->fault->index = is_first ? index : c->fault->index;
  c->fault->count = is_first ? count : c->fault->count;
  return is_fine;
}

// Keeps the launch's first fault, in the layout of backend::Fault.
FUNCTION void report_fault(const Context* c, GLOBAL u8* memory) {
  GLOBAL u64* const fault = (GLOBAL u64*)(memory + c->header.fault_offset);
  if (c->fault->cause != NO_FAULT && claim((GLOBAL u32*)fault, (u32)c->header.fault_code + c->fault->cause)) {
    fault[1] = c->fault->index;
    fault[2] = c->fault->count;
  }
}
