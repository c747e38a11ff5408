// A map in which some streams lie end to end down the columns, and the rest along the rows. A block takes a patch of
// one matrix. Its lanes go down the columns to move those streams, which pass through shared memory, and along the rows
// for all else.

#define ITEMS (HEIGHT * WIDTH / THREADS)

typedef struct {
  u64 first;
  u32 rows;
  u32 columns;
} Patch;

typedef struct {
  u32 row;
  u32 column;
} Spot;

// Neighbouring blocks write neighbouring memory, so that the sectors which they share meet in the cache.
FUNCTION Patch patch_of(const Context* c, u64 number) {
  const u64 inner = WRITES_ACROSS ? c->header.bands : c->header.line_blocks;
  const u64 outer = WRITES_ACROSS ? c->header.line_blocks : c->header.bands;
  const u64 matrix = number / inner / outer;
  const u64 row = (WRITES_ACROSS ? number % inner : number / inner % outer) * HEIGHT;
  const u64 column = (WRITES_ACROSS ? number / inner % outer : number % inner) * WIDTH;
  const Patch patch = {(matrix * c->header.length + row) * c->header.stride + column,
                       (u32)least(c->header.length - row, HEIGHT), (u32)least(c->header.stride - column, WIDTH)};
  return patch;
}

// Each is the sum of the thread's own part and a constant.
FUNCTION Spot spot_along(u32 k) {
  const Spot spot = {thread_index() / WIDTH + k * THREADS / WIDTH, thread_index() % WIDTH + k * THREADS % WIDTH};
  return spot;
}
FUNCTION Spot spot_down(u32 k) {
  const Spot spot = {thread_index() % HEIGHT + k * THREADS % HEIGHT, thread_index() / HEIGHT + k * THREADS / HEIGHT};
  return spot;
}

FUNCTION bool has(Patch patch, Spot spot) { return spot.row < patch.rows && spot.column < patch.columns; }

FUNCTION u64 index_at(const Context* c, Patch patch, Spot spot) {
  return patch.first + spot.row * c->header.stride + spot.column;
}

FUNCTION LOCAL u32* word_at(const Context* c, Spot spot, u32 plane) {
  return (LOCAL u32*)c->arena + (plane * WIDTH + spot.column) * PITCH + spot.row;
}

// For EACH_INPUT_APART and EACH_OUTPUT_APART.
#define PUT_WORD(plane, word) *word_at(c, spot, plane) = items->word;
#define GET_WORD(plane, word) items->word = *word_at(c, spot, plane);

FUNCTION void put_inputs(const Context* c, Spot spot, const Inputs* items) { EACH_INPUT_APART(PUT_WORD); }
FUNCTION void get_inputs(const Context* c, Spot spot, Inputs* items) { EACH_INPUT_APART(GET_WORD); }
FUNCTION void put_outputs(const Context* c, Spot spot, const Outputs* items) { EACH_OUTPUT_APART(PUT_WORD); }
FUNCTION void get_outputs(const Context* c, Spot spot, Outputs* items) { EACH_OUTPUT_APART(GET_WORD); }

DEFINE_KERNEL(upsweep_map, BLOCKS) {
  const Patch patch = patch_of(c, c->header.first + block_index());
  Inputs in[ITEMS] = {{{0}}};
  UNROLL
  for (u32 k = 0; k < ITEMS; ++k) {
    if (has(patch, spot_down(k))) fetch_apart(c, &in[k], index_at(c, patch, spot_down(k)));
    if (has(patch, spot_along(k))) fetch_group(c, &in[k], index_at(c, patch, spot_along(k)));
  }
  UNROLL
  for (u32 k = 0; k < ITEMS; ++k) put_inputs(c, spot_down(k), &in[k]);
  if (READS_ACROSS) sync_block();

  UNROLL
  for (u32 k = 0; k < ITEMS; ++k) {
    const Spot spot = spot_along(k);
    get_inputs(c, spot, &in[k]);
    if (!has(patch, spot)) continue;
    Outputs out = {{0}};
    store_item(c, &out, 0, index_at(c, patch, spot), &in[k]);
    flush_group(c, &out, index_at(c, patch, spot));
    put_outputs(c, spot, &out);
  }
  if (!WRITES_ACROSS) return;

  sync_block();
  UNROLL
  for (u32 k = 0; k < ITEMS; ++k) {
    if (!has(patch, spot_down(k))) continue;
    Outputs out = {{0}};
    get_outputs(c, spot_down(k), &out);
    flush_apart(c, &out, index_at(c, patch, spot_down(k)));
  }
}
