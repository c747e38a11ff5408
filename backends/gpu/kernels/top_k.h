// The first few items of long lines. A block streams through a span, and keeps in its tile only the items that go
// before the last of the best so far. When the tile fills, it sorts it and raises that bar. The spans' results are a
// shorter line, for the next launch.

#define BATCH_ROUNDS (CHUNK_ITEMS / 2)
#define BATCH_ITEMS (THREADS * BATCH_ROUNDS)  // they pass through the room after the tile

FUNCTION void fetch_batch(const Context* c, u64 first, u64 end, Acc* items) {
  const u32 place = c->header.level == IS_INPUT ? INPUT : TEMPORARY;
  if (thread_index() == 0 && first + 3 * BATCH_ITEMS <= end && BATCH_ITEMS >= 16)
    expect_at(c, place, first + 2 * BATCH_ITEMS, BATCH_ITEMS);
  const Ranges ranges = one_range(first, first < end ? (u32)least(end - first, BATCH_ITEMS) : 0);
  if (place == INPUT) {
    fetch_ranges(c, INPUT, ranges, BATCH_ROUNDS, items);
  } else {
    fetch_ranges(c, TEMPORARY, ranges, BATCH_ROUNDS, items);
  }
}

// Appends the batch's items that pass, in order, and returns how many.
FUNCTION u32 keep_best(const Context* c, u32 count, u32 filled, bool has_bar, Key bar) {
  const u32 first = thread_index() * BATCH_ROUNDS;
  u32 passed = 0;
  UNROLL
  for (u32 k = 0; k < BATCH_ROUNDS; ++k) {
    if (first + k < count && (!has_bar || precedes(c, key_of(c, get_tile(c, TILE_ITEMS + first + k)), bar)))
      passed |= 1U << k;
  }
  u32 total;
  u32 next = filled + scan_block(c, count_ones(passed), THREADS, &total);
  for (; passed != 0; passed &= passed - 1)
    set_tile(c, next++, get_tile(c, TILE_ITEMS + first + highest_bit(passed & (0 - passed))));
  return total;
}

FUNCTION void select_from_span(const Context* c, u64 number) {
  const u32 kept = (u32)c->header.outputs;
  const u64 line = number / c->header.pieces;
  const u64 span = number - line * c->header.pieces;
  const u64 origin = (c->header.level == IS_INPUT ? 0 : c->header.level) + line * c->header.inputs;
  const u64 span_items = c->header.inputs / c->header.pieces;
  const u64 end = origin + (span + 1 == c->header.pieces ? c->header.inputs : (span + 1) * span_items);

  Acc items[BATCH_ROUNDS];
  fetch_batch(c, origin + span * span_items, end, items);
  Key bar = {0};
  bool has_bar = false;
  u32 filled = 0;
  for (u64 first = origin + span * span_items; first < end; first += BATCH_ITEMS) {
    put_in_tile(c, TILE_ITEMS, BATCH_ROUNDS, items);
    fetch_batch(c, first + BATCH_ITEMS, end, items);
    sync_block();
    filled += keep_best(c, (u32)least(end - first, BATCH_ITEMS), filled, has_bar, bar);
    sync_block();
    if (has_bar && filled <= TILE_ITEMS - BATCH_ITEMS && first + BATCH_ITEMS < end) continue;
    const Chunk chunk = {0, filled, thread_index(), 0};
    sort_tile(c, chunk, (filled + CHUNK_ITEMS - 1) / CHUNK_ITEMS);
    bar = key_of(c, get_tile(c, kept - 1));
    has_bar = true;
    filled = kept;
  }

  for (u32 index = thread_index(); index < kept; index += THREADS) {
    if (c->header.pieces == 1) {
      store_if_kept(c, line, index, get_tile(c, index));
    } else {
      set_temporary(c, c->header.upper + number * kept + index, get_tile(c, index));
    }
  }
  sync_block();
}

DEFINE_KERNEL(upsweep_top_k, BLOCKS) {
  for (u64 number = block_index(); number < c->header.lines * c->header.pieces; number += block_count())
    select_from_span(c, number);
}
