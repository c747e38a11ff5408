// The steps of scanning one tile, which both schedules use. In the tree, a thread takes ITEMS in a row; in device
// memory, neighbouring lanes take neighbouring items. The tile's stage in shared memory turns one into the other.
// Steps 1, 2 and 5, which move the items, are in tile_rows.h, tile_columns.h and tile_ranks.h.

#define INPUT_GROUPS (ITEMS / INPUT_GROUP)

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

// A thread's items, swept up. Narrow items would take too many registers, so they go a run at a time, and are read
// again on the way down. Items with flags are one run.
#define RUN_ITEMS (ITEMS < 32 ? ITEMS : 32)
#define RUNS (ITEMS / RUN_ITEMS)

typedef struct {
  Acc items[RUN_ITEMS];  // of the last run
  Acc runs[RUNS];
  Flags flags;
  Prefix before;  // once it is swept down
} Row;

FUNCTION Acc sweep_run_up(const Context* c, u32 stage, u32 run, Row* row) {
  u32 words[WORDS_OF(RUN_ITEMS)];
  read_stage(c, stage, join(spot(thread_index() * ITEMS), spot(run * RUN_ITEMS)), words, RUN_ITEMS);
  UNROLL
  for (u32 k = 0; k < RUN_ITEMS; ++k) row->items[k] = unpack_item(words, k);
  const u32 flags = row->flags.bits;
  return with_mark(sweep_flagged_up(c, row->items, RUN_ITEMS, row->flags),
                   count_ones(flags & lowest_bits(RUN_ITEMS - 1)), flags >> (RUN_ITEMS - 1));
}

FUNCTION void sweep_run_down(const Context* c, u32 stage, u32 run, Row* row, Bounds bounds) {
  sweep_flagged_down(c, row->items, RUN_ITEMS, row->flags, bounds.before);
  u32 words[WORDS_OF(RUN_ITEMS)] = {0};
  pack_item(words, IS_INCLUSIVE ? RUN_ITEMS - 1 : 0, IS_INCLUSIVE ? bounds.after : bounds.before.value);
  UNROLL
  for (u32 k = 1; k < RUN_ITEMS; ++k) pack_item(words, IS_INCLUSIVE ? k - 1 : k, row->items[k - 1]);
  write_stage(c, stage, join(spot(thread_index() * ITEMS), spot(run * RUN_ITEMS)), words, RUN_ITEMS);
  if (HAS_FLAGS && !IS_INCLUSIVE)
    flags_in(c, stage)[thread_index()] = row->flags.bits << 1 | flag_of(bounds.before.value);
}

// Step 3. Sweeps up the thread's items and then the warp. Returns the lane's node: for the last lane, the warp's total.
FUNCTION Acc sweep_tile_up(const Context* c, u32 stage, Row* row) {
  row->flags.are_apart = HAS_FLAGS;
  row->flags.bits = HAS_FLAGS ? flags_in(c, stage)[thread_index()] : 0;
  UNROLL
  for (u32 run = 0; run < RUNS; ++run) row->runs[run] = sweep_run_up(c, stage, run, row);
  return sweep_lanes_up(c, sweep_items_up(c, row->runs, RUNS), LANES);
}

FUNCTION void share_warp_total(const Context* c, u32 stage, Acc lane_node) {
  if (lane() == LANES - 1) set_local(control(c)->warp_totals, stage * WARPS + warp(), lane_node);
}

// From the tile's bounds, which are in shared memory.
FUNCTION Bounds bounds_of_warp(const Context* c, Tile tile, Acc warp_node) {
  Bounds bounds = {{get_local(control(c)->bounds, 2 * own_line()), tile.position != 0}, padding()};
  if (IS_INCLUSIVE) bounds.after = get_local(control(c)->bounds, 2 * own_line() + 1);
  if (LINE_WARPS > 1) {
    bounds = sweep_lanes_down(c, warp_node, LINE_WARPS, bounds);
    bounds.before.value = from_lane(c, bounds.before.value, warp());
    bounds.before.exists = tile.position != 0 || warp() % LINE_WARPS != 0;
    if (IS_INCLUSIVE) bounds.after = from_lane(c, bounds.after, warp());
  }
  return bounds;
}

// Step 4. Sweeps down from the warp's bounds, and leaves the results in the stage.
FUNCTION void sweep_tile_down(const Context* c, u32 stage, Bounds bounds, Acc lane_node, Row* row) {
  bounds = sweep_lanes_down(c, lane_node, LANES, bounds);
  row->before = bounds.before;
  sweep_items_down(c, row->runs, RUNS, bounds.before);
  row->runs[RUNS - 1] = bounds.after;
  UNROLL
  for (u32 run = RUNS; run > 0; --run) {
    if (run != RUNS) sweep_run_up(c, stage, run - 1, row);
    Bounds own = {{row->runs[RUNS < 2 ? 0 : RUNS - 2], true}, row->runs[RUNS - 1]};
    if (run == 1) own.before = bounds.before;
    sweep_run_down(c, stage, run - 1, row, own);
    // The runs move up, as a compiler may leave this loop rolled, and indexing would then put the row in memory.
    UNROLL
    for (u32 k = RUNS - 1; k > 0; --k) row->runs[k] = row->runs[k - 1];
  }
}
