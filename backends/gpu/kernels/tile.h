// The steps of scanning one tile, which both schedules use. In the tree, a thread takes ITEMS in a row; in device
// memory, neighbouring lanes take neighbouring items. The tile's place in shared memory turns one into the other.
// Steps 1, 2 and 5, which move the items, are in tile_rows.h or tile_columns.h.

#define WARP_ITEMS (LANES * ITEMS)
#define TILE_ITEMS (LINE_WARPS * WARP_ITEMS)  // of each of its lines
#define INPUT_GROUPS (ITEMS / INPUT_GROUP)
#define WORDS_OF(items) (((items) * ACC_BYTES + 3) / 4)

typedef struct {
  u64 line;      // the first of its TILE_LINES
  u64 position;  // of its first item in each
} Tile;

// A tile that has no items.
#define PAST_THE_END ((u64)1 << 62)

// How many of a line's first `count` items lie in the tile.
FUNCTION u32 share_of_tile(u64 count, Tile tile) {
  return tile.position == PAST_THE_END ? 0 : (u32)least(count - tile.position, TILE_ITEMS);
}

// A place is laid out so that neither order of access meets a bank conflict: the 16-byte pieces of each 128 bytes are
// shuffled or, for items whose size is no power of two, gaps are left. For items `a` and `b` that have no bit in
// common, join(spot(a), spot(b)) is spot(a + b), which leaves most of an address to the compiler.
#define IS_SHUFFLED ((ACC_BYTES & (ACC_BYTES - 1)) == 0)

FUNCTION u32 shuffled(u32 offset) {
  u32 by = offset >> 3;
  if (TILE_LINES > 1 && TILE_ITEMS * ACC_BYTES >= 128) by ^= offset / (TILE_ITEMS * ACC_BYTES) * (128 / TILE_LINES);
  return offset ^ (by & 0x70);
}

FUNCTION u32 spot(u32 item) {
  return IS_SHUFFLED ? shuffled(item * ACC_BYTES) : item * ACC_BYTES + item / ITEMS * GAP_BYTES;
}

// Outside the shuffled bits a sum does as well, and can be an instruction's own offset.
FUNCTION u32 join(u32 a, u32 b) { return IS_SHUFFLED ? (a ^ (b & 0x70)) + (b & ~0x70U) : a + b; }

FUNCTION LOCAL u8* address_in(const Context* c, u32 place, u32 at, u32 done) {
  return c->arena + CONTROL_BYTES + place * PLACE_BYTES + join(at, IS_SHUFFLED ? shuffled(done) : done);
}

// These two move `count` of one thread's items, from the spot of an item that is a multiple of `count`.
FUNCTION void read_place(const Context* c, u32 place, u32 at, u32* words, u32 count) {
  const u32 piece = widest_access(count * ACC_BYTES);
  UNROLL
  for (u32 done = 0; done < count * ACC_BYTES; done += piece)
    read_local(words + done / 4, address_in(c, place, at, done), piece);
}

FUNCTION void write_place(const Context* c, u32 place, u32 at, const u32* words, u32 count) {
  const u32 piece = widest_access(count * ACC_BYTES);
  UNROLL
  for (u32 done = 0; done < count * ACC_BYTES; done += piece)
    write_local(address_in(c, place, at, done), words + done / 4, piece);
}

// A thread's items, swept up. Narrow items would take too many registers, so they go a run at a time, and are read
// again on the way down.
#define RUN_ITEMS (ITEMS < 32 ? ITEMS : 32)
#define RUNS (ITEMS / RUN_ITEMS)

typedef struct {
  Acc items[RUN_ITEMS];  // of the last run
  Acc runs[RUNS];
} Row;

FUNCTION Acc sweep_run_up(const Context* c, u32 place, u32 run, Acc* items) {
  u32 words[WORDS_OF(RUN_ITEMS)];
  read_place(c, place, join(spot(thread_index() * ITEMS), spot(run * RUN_ITEMS)), words, RUN_ITEMS);
  UNROLL
  for (u32 k = 0; k < RUN_ITEMS; ++k) items[k] = unpack(words, k);
  return sweep_items_up(c, items, RUN_ITEMS);
}

FUNCTION void sweep_run_down(const Context* c, u32 place, u32 run, Acc* items, Bounds bounds) {
  sweep_items_down(c, items, RUN_ITEMS, bounds.before);
  u32 words[WORDS_OF(RUN_ITEMS)] = {0};
  pack(words, IS_INCLUSIVE ? RUN_ITEMS - 1 : 0, IS_INCLUSIVE ? bounds.after : bounds.before.value);
  UNROLL
  for (u32 k = 1; k < RUN_ITEMS; ++k) pack(words, IS_INCLUSIVE ? k - 1 : k, items[k - 1]);
  write_place(c, place, join(spot(thread_index() * ITEMS), spot(run * RUN_ITEMS)), words, RUN_ITEMS);
}

// Step 3. Sweeps up the thread's items and then the warp. Returns the lane's node: for the last lane, the warp's total.
FUNCTION Acc sweep_tile_up(const Context* c, u32 place, Row* row) {
  UNROLL
  for (u32 run = 0; run < RUNS; ++run) row->runs[run] = sweep_run_up(c, place, run, row->items);
  return sweep_lanes_up(c, sweep_items_up(c, row->runs, RUNS), LANES);
}

FUNCTION void share_warp_total(const Context* c, u32 place, Acc lane_node) {
  if (lane() == LANES - 1) set_local(control(c)->warp_totals, place * WARPS + warp(), lane_node);
}

// Step 4. Sweeps down from the tile's bounds, which are in shared memory, and leaves the results in the place.
FUNCTION void sweep_tile_down(const Context* c, Tile tile, u32 place, Acc warp_node, Acc lane_node, Row* row) {
  Bounds bounds = {{get_local(control(c)->bounds, 2 * own_line()), tile.position != 0}, padding()};
  if (IS_INCLUSIVE) bounds.after = get_local(control(c)->bounds, 2 * own_line() + 1);
  if (LINE_WARPS > 1) {
    bounds = sweep_lanes_down(c, warp_node, LINE_WARPS, bounds);
    bounds.before.value = from_lane(c, bounds.before.value, warp());
    bounds.before.exists = tile.position != 0 || warp() % LINE_WARPS != 0;
    if (IS_INCLUSIVE) bounds.after = from_lane(c, bounds.after, warp());
  }
  bounds = sweep_lanes_down(c, lane_node, LANES, bounds);
  sweep_items_down(c, row->runs, RUNS, bounds.before);
  row->runs[RUNS - 1] = bounds.after;
  UNROLL
  for (u32 run = RUNS; run > 0; --run) {
    if (run != RUNS) sweep_run_up(c, place, run - 1, row->items);
    Bounds own = {{row->runs[RUNS < 2 ? 0 : RUNS - 2], true}, row->runs[RUNS - 1]};
    if (run == 1) own.before = bounds.before;
    sweep_run_down(c, place, run - 1, row->items, own);
    // The runs move up, as a compiler may leave this loop rolled, and indexing would then put the row in memory.
    UNROLL
    for (u32 k = RUNS - 1; k > 0; --k) row->runs[k] = row->runs[k - 1];
  }
}
