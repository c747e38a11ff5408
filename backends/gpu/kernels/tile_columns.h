// Moves a tile that spans TILE_LINES columns. Neighbouring lanes take neighbouring columns, and then the next row. In
// the stage each column lies end to end, so the whole block takes part in turning one order into the other.

#define TILE_ROWS (THREADS / TILE_LINES)  // that the block moves at once

// The items that a thread moves: one in every TILE_ROWS, of one column.
typedef struct {
  u64 first;
  u64 step;
  u32 at;     // the spot of the first
  u32 count;  // of the column's items in the tile, from the first on
} Strided;

FUNCTION Strided strided_of(const Context* c, Tile tile, u64 items) {
  const u32 column = thread_index() % TILE_LINES;
  const u32 row = thread_index() / TILE_LINES;
  const u32 count = tile.line + column < c->header.lines ? share_of_tile(items, tile) : 0;
  const Strided own = {line_origin(c, tile.line + column, c->header.length) + (tile.position + row) * line_stride(c),
                       TILE_ROWS * line_stride(c), spot(column * TILE_ITEMS + row), count > row ? count - row : 0};
  return own;
}

FUNCTION void expect_tile(const Context* c, Tile tile) {}

// Step 1. Starts the loads of a tile. Nothing waits for them until step 2.
FUNCTION void fetch_tile(const Context* c, Tile tile, Inputs* in) {
  Strided own = strided_of(c, tile, c->header.inputs);
  UNROLL
  for (u32 k = 0; k < ITEMS; ++k, own.first += own.step) {
    const Inputs nothing = {{0}};
    in[k] = nothing;
    if (k * TILE_ROWS < own.count) fetch_group(c, &in[k], own.first);
  }
}

// Step 2. Turns the inputs into accumulators, and leaves them in a stage.
FUNCTION void stage_tile(const Context* c, Tile tile, const Inputs* in, u32 stage) {
  Strided own = strided_of(c, tile, c->header.inputs);
  UNROLL
  for (u32 k = 0; k < ITEMS; ++k, own.first += own.step) {
    u32 words[WORDS_OF(1)] = {0};
    if (k * TILE_ROWS < own.count || !LOAD_IS_GUARDED) pack_item(words, 0, load_item(c, &in[k], 0, own.first));
    write_stage(c, stage, join(own.at, spot(k * TILE_ROWS)), words, 1);
  }
  sync_block();
}

FUNCTION Acc own_item(const Context* c, Strided own, u32 stage, u32 k) {
  return item_in(c, stage, join(own.at, spot(k * TILE_ROWS)));
}

// Step 5. Stores the results. A thread may then stage its next items at once, as it overwrites only what it has itself
// read.
FUNCTION void store_tile(const Context* c, Tile tile, u32 stage, const Row* row) {
  const Strided own = strided_of(c, tile, c->header.outputs);
  sync_block();
  if (own.count > (ITEMS - 1) * TILE_ROWS) {
    UNROLL
    for (u32 k = 0; k < ITEMS; ++k) store_one(c, own.first + k * own.step, own_item(c, own, stage, k));
  } else {
    ROLLED
    for (u32 k = 0; k * TILE_ROWS < own.count; ++k) store_one(c, own.first + k * own.step, own_item(c, own, stage, k));
  }
}
