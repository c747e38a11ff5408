// What the threads of a block that orders items share. It comes first in shared memory.

// Threads that can add up without shared memory.
#define PACK_LANES (HAS_EXCHANGE ? LANES : 1)

typedef struct {
  u32 ticket;
  u32 is_spoilt;    // the tile's order did not pass its check
  u32 heavy_digit;  // one more than a value that many of its items have, or 0
  u32 segments;     // of the batch at hand
  u32 items;
  u32 most_chunks;
  u32 digit;  // reading it anew after each barrier keeps the compiler from holding every item's value in a register
  u32 unused;
  u32 pack_totals[THREADS / PACK_LANES];
} Shared;

FUNCTION LOCAL Shared* shared(const Context* c) { return (LOCAL Shared*)c->arena; }

// Whether `own + step < count`. With constant steps, this form needs one register for them all.
FUNCTION bool is_within(u32 own, u32 step, u32 count) { return (i32)step < (i32)(count - own); }
// The same for `own + k * stride`, where the stride is a power of two. Some GPUs need a register for a large constant.
FUNCTION bool has_step(u32 own, u32 k, u32 stride, u32 count) {
  return (i32)k <= (i32)AS_INDEX((u32)((i32)(count - 1 - own) >> highest_bit(stride)));
}
// Whether the thread has an item in a round, where neighbouring threads take neighbouring items.
FUNCTION bool has_round(u32 round, u32 count) { return has_step(thread_index(), round, THREADS, count); }

FUNCTION u64 pieces_of(u64 count, u64 size) { return (count + size - 1) / size; }

// The sum of the pack's values, up to and including this thread's.
FUNCTION u32 scan_pack(u32 value) {
#if HAS_EXCHANGE
  UNROLL
  for (u32 step = 1; step < LANES; step *= 2) {
    const u32 other = exchange(value, lane() - step);
    value += lane() >= step ? other : 0;
  }
#endif
  return value;
}

// The sum of the values of earlier threads. Only the first `threads` count. A barrier must come between two scans.
FUNCTION u32 scan_block(const Context* c, u32 value, u32 threads, u32* total) {
  const u32 pack = thread_index() / PACK_LANES;
  const u32 through = scan_pack(value);
  if (thread_index() % PACK_LANES == PACK_LANES - 1) shared(c)->pack_totals[pack] = through;
  sync_block();
  u32 before = through - value;
  *total = 0;
  for (u32 other = 0; other < threads / PACK_LANES; ++other) {
    const u32 sum = shared(c)->pack_totals[other];
    before += other < pack ? sum : 0;
    *total += sum;
  }
  return before;
}
