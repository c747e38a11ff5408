// The steps of scanning one tile, which both schedules use. In device memory, neighbouring lanes take neighbouring
// groups of items; in the tree, a thread takes ITEMS in a row. The tile's place in shared memory turns one into the
// other. A warp touches only its own part of a place, so these steps need no barrier across the block.

#define WARP_ITEMS (LANES * ITEMS)
#define TILE_ITEMS (THREADS * ITEMS)
#define INPUT_GROUPS (ITEMS / INPUT_GROUP)
#define OUTPUT_GROUPS (ITEMS / OUTPUT_GROUP)
#define WORDS_OF(items) (((items) * ACC_BYTES + 3) / 4)

// Where a lane's group `g` starts in its tile.
FUNCTION u32 striped(u32 g, u32 group_items) { return warp() * WARP_ITEMS + (g * LANES + lane()) * group_items; }

// The same in the array, summed in 64 bits so that the groups' addresses differ by constants.
FUNCTION u64 striped_from(u64 first, u32 g, u32 group_items) {
  return first + striped(0, group_items) + (u64)g * LANES * group_items;
}

// How many of the first `count` items lie in the tile that starts at `first`.
FUNCTION u32 share_of_tile(u64 count, u64 first) { return (u32)least(count - first, TILE_ITEMS); }

// The 16-byte pieces of each 128 bytes are shuffled, so that neither order of access meets a bank conflict.
FUNCTION LOCAL u8* address_in(const Context* c, u32 place, u32 offset) {
  return c->arena + CONTROL_BYTES + place * PLACE_BYTES + (offset ^ (offset >> 3 & 0x70));
}

FUNCTION u32 widest_access(u32 bytes) { return (u32)least(bytes & (0 - bytes), 16); }

// These two move `count` items, from item `at` of a place, which is a multiple of `count`.
FUNCTION void read_place(const Context* c, u32 place, u32 at, u32* words, u32 count) {
  const u32 piece = widest_access(count * ACC_BYTES);
  UNROLL
  for (u32 done = 0; done < count * ACC_BYTES; done += piece) {
    read_local(words + done / 4, address_in(c, place, at * ACC_BYTES + done), piece);
  }
}

FUNCTION void write_place(const Context* c, u32 place, u32 at, const u32* words, u32 count) {
  const u32 piece = widest_access(count * ACC_BYTES);
  UNROLL
  for (u32 done = 0; done < count * ACC_BYTES; done += piece) {
    write_local(address_in(c, place, at * ACC_BYTES + done), words + done / 4, piece);
  }
}

// Step 1. Starts the loads of the whole groups among a tile's `count` items. Nothing waits for them until step 2.
FUNCTION void fetch_tile(const Context* c, u64 first, u32 count, Inputs* in) {
  UNROLL
  for (u32 g = 0; g < INPUT_GROUPS; ++g) {
    const Inputs nothing = {{0}};
    in[g] = nothing;
    if (striped(g, INPUT_GROUP) + INPUT_GROUP <= count) fetch_group(c, &in[g], striped_from(first, g, INPUT_GROUP));
  }
}

// Step 2. Turns the inputs into accumulators, and leaves them in a place.
FUNCTION void park_tile(const Context* c, u64 first, u32 count, const Inputs* in, u32 place) {
  UNROLL
  for (u32 g = 0; g < INPUT_GROUPS; ++g) {
    const u32 at = striped(g, INPUT_GROUP);
    u32 words[WORDS_OF(INPUT_GROUP)] = {0};
    if (at + INPUT_GROUP <= count || !LOAD_IS_GUARDED) {
      UNROLL
      for (u32 k = 0; k < INPUT_GROUP; ++k)
        pack(words, k, load_item(c, &in[g], k, striped_from(first, g, INPUT_GROUP) + k));
    }
    write_place(c, place, at, words, INPUT_GROUP);
  }
  sync_lanes();
  if (count % INPUT_GROUP != 0 && count / WARP_ITEMS == warp()) {
    ROLLED
    for (u32 at = count - count % INPUT_GROUP + lane(); at < count; at += LANES) {
      u32 words[WORDS_OF(1)] = {0};
      pack(words, 0, load_one(c, first + at));
      write_place(c, place, at, words, 1);
    }
  }
  sync_lanes();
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
  read_place(c, place, thread_index() * ITEMS + run * RUN_ITEMS, words, RUN_ITEMS);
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
  write_place(c, place, thread_index() * ITEMS + run * RUN_ITEMS, words, RUN_ITEMS);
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
FUNCTION void sweep_tile_down(const Context* c, u64 first, u32 place, Acc warp_node, Acc lane_node, Row* row) {
  Bounds bounds = {{get_local(control(c)->bounds, 0), first != 0}, padding()};
  if (IS_INCLUSIVE) bounds.after = get_local(control(c)->bounds, 1);
  if (WARPS > 1) {
    bounds = sweep_lanes_down(c, warp_node, WARPS, bounds);
    bounds.before.value = from_lane(c, bounds.before.value, warp());
    bounds.before.exists = first != 0 || warp() != 0;
    if (IS_INCLUSIVE) bounds.after = from_lane(c, bounds.after, warp());
  }
  bounds = sweep_lanes_down(c, lane_node, LANES, bounds);
  sweep_items_down(c, row->runs, RUNS, bounds.before);
  row->runs[RUNS - 1] = bounds.after;
  UNROLL
  for (u32 run = RUNS; run > 0; --run) {
    if (run != RUNS) sweep_run_up(c, place, run - 1, row->items);
    const Prefix after_earlier_run = {row->runs[run == 1 ? 0 : run - 2], true};
    Bounds own = {after_earlier_run, row->runs[run - 1]};
    if (run == 1) own.before = bounds.before;
    sweep_run_down(c, place, run - 1, row->items, own);
  }
  sync_lanes();
}

// Step 5. Stores the results. The place is then free.
FUNCTION void store_tile(const Context* c, u64 first, u32 place) {
  const u32 count = share_of_tile(c->header.outputs, first);
  UNROLL
  for (u32 g = 0; g < OUTPUT_GROUPS; ++g) {
    const u32 at = striped(g, OUTPUT_GROUP);
    u32 words[WORDS_OF(OUTPUT_GROUP)];
    read_place(c, place, at, words, OUTPUT_GROUP);
    if (at + OUTPUT_GROUP <= count) {
      Outputs out = {{0}};
      UNROLL
      for (u32 k = 0; k < OUTPUT_GROUP; ++k)
        store_item(c, &out, k, striped_from(first, g, OUTPUT_GROUP) + k, unpack(words, k));
      flush_group(c, &out, striped_from(first, g, OUTPUT_GROUP));
    }
  }
  if (count % OUTPUT_GROUP != 0 && count / WARP_ITEMS == warp()) {
    ROLLED
    for (u32 at = count - count % OUTPUT_GROUP + lane(); at < count; at += LANES) {
      u32 words[WORDS_OF(1)];
      read_place(c, place, at, words, 1);
      store_one(c, first + at, unpack(words, 0));
    }
  }
  sync_lanes();
}
