// Moves a tile that spans TILE_LINES columns. Neighbouring lanes take neighbouring columns, and then the next row. In
// the place each column lies end to end, so the whole block takes part in turning one order into the other.

#define TILE_ROWS (THREADS / TILE_LINES)  // that the block moves at once

// The items that a thread moves: one in every TILE_ROWS, of one column.
typedef struct {
  u64 first;
  u64 step;
  u32 at;     // the spot of the first
  u32 count;  // of the column's items in the tile, from the first on
} Comb;

FUNCTION Comb comb_of(const Context* c, Tile tile, u64 items) {
  const u32 column = thread_index() % TILE_LINES;
  const u32 row = thread_index() / TILE_LINES;
  const u32 count = tile.line + column < c->header.lines ? share_of_tile(items, tile) : 0;
  const Comb comb = {line_origin(c, tile.line + column, c->header.length) + (tile.position + row) * line_stride(c),
                     TILE_ROWS * line_stride(c), spot(column * TILE_ITEMS + row), count > row ? count - row : 0};
  return comb;
}

FUNCTION void expect_tile(const Context* c, Tile tile) {}

// Step 1. Starts the loads of a tile. Nothing waits for them until step 2.
FUNCTION void fetch_tile(const Context* c, Tile tile, Inputs* in) {
  Comb comb = comb_of(c, tile, c->header.inputs);
  UNROLL
  for (u32 k = 0; k < ITEMS; ++k, comb.first += comb.step) {
    const Inputs nothing = {{0}};
    in[k] = nothing;
    if (k * TILE_ROWS < comb.count) fetch_group(c, &in[k], comb.first);
  }
}

// Step 2. Turns the inputs into accumulators, and leaves them in a place.
FUNCTION void park_tile(const Context* c, Tile tile, const Inputs* in, u32 place) {
  Comb comb = comb_of(c, tile, c->header.inputs);
  UNROLL
  for (u32 k = 0; k < ITEMS; ++k, comb.first += comb.step) {
    u32 words[WORDS_OF(1)] = {0};
    if (k * TILE_ROWS < comb.count || !LOAD_IS_GUARDED) pack_item(words, 0, load_item(c, &in[k], 0, comb.first));
    write_place(c, place, join(comb.at, spot(k * TILE_ROWS)), words, 1);
  }
  sync_block();
}

FUNCTION Acc tooth(const Context* c, Comb comb, u32 place, u32 k) {
  return item_in(c, place, join(comb.at, spot(k * TILE_ROWS)));
}

// Step 5. Stores the results. A thread may then park at once, as it overwrites only what it has itself read.
FUNCTION void store_tile(const Context* c, Tile tile, u32 place, const Row* row) {
  const Comb comb = comb_of(c, tile, c->header.outputs);
  sync_block();
  if (comb.count > (ITEMS - 1) * TILE_ROWS) {
    UNROLL
    for (u32 k = 0; k < ITEMS; ++k) store_one(c, comb.first + k * comb.step, tooth(c, comb, place, k));
  } else {
    ROLLED
    for (u32 k = 0; k * TILE_ROWS < comb.count; ++k) store_one(c, comb.first + k * comb.step, tooth(c, comb, place, k));
  }
}
