// In a scan that reads its input once, blocks draw their work by ticket, so one waits only for blocks that have
// started. They pass totals through scratch memory, where each word travels with the launch's epoch in one 64-bit slot.
// A reader therefore needs no fence, and the slots need no clearing between launches.

FUNCTION GLOBAL u64* ticket_counter(const Context* c) { return (GLOBAL u64*)(c->scratch + SCRATCH_TICKETS); }

// The counter holds the epoch above the ticket. The last draw of a launch starts the next epoch, so the host resets
// nothing. This is apart from the draw itself, so that a thread can do other work until the counter answers.
FUNCTION u32 ticket_of(const Context* c, u64 drawn) {
  const u32 tiles = (u32)c->header.tiles;
  const u32 draws = tiles == blocks_at_work(c) ? tiles : tiles + blocks_at_work(c);
  if ((u32)drawn == draws - 1) store_relaxed(ticket_counter(c), ((drawn >> 32) + 1) << 32);
  return (u32)drawn;
}

// Draws the block's first ticket, and returns the epoch. A lone block needs neither.
FUNCTION u32 start_drawing(const Context* c, bool is_lone) {
  if (thread_index() == 0) {
    const u64 drawn = is_lone ? 0 : fetch_add_alone(ticket_counter(c), 1);
    control(c)->tickets[0] = is_lone ? 0 : ticket_of(c, drawn);
    control(c)->epoch = (u32)(drawn >> 32) + 1;  // never 0, which is what cleared slots hold
  }
  sync_block();
  return control(c)->epoch;
}

// The words are `step` slots apart.
FUNCTION void write_tagged(GLOBAL u64* slots, u32 step, u32 epoch, Acc total) {
  u32 words[ACC_WORDS] = {0};
  pack(words, total);
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) store_relaxed(slots + w * step, pair_of(words[w], epoch));
}

// Gives padding unless `is_wanted`. Returns false if the total has yet to be written.
FUNCTION bool read_tagged(const GLOBAL u64* slots, u32 step, bool is_wanted, u32 epoch, Acc* total) {
  u32 words[ACC_WORDS];
  u32 stale = 0;
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) {
    const u64 slot = is_wanted ? load_relaxed(slots + w * step) : (u64)epoch << 32;
    words[w] = (u32)slot;
    stale |= (u32)(slot >> 32) ^ epoch;
  }
  *total = unpack(words);
  return stale == 0;
}
