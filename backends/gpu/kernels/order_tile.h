// A tile of items in shared memory. Neighbouring threads move neighbouring items in and out, and in between each works
// on a chunk of up to CHUNK_ITEMS in a row. A gap now and then keeps those chunks out of one another's banks.

#define TILE_ITEMS (THREADS * CHUNK_ITEMS)

// Two words for each thread lie between Shared and the tile.
FUNCTION LOCAL u32* thread_words(const Context* c, u32 which) {
  return (LOCAL u32*)(c->arena + SHARED_BYTES) + which * THREADS;
}

FUNCTION Acc get_tile(const Context* c, u32 index) { return get_shared(c->arena + TILE_AT, index + index / GAP_ITEMS); }

FUNCTION void set_tile(const Context* c, u32 index, Acc item) {
  set_shared(c->arena + TILE_AT, index + index / GAP_ITEMS, item);
}

// Some items in a row, and then some more from elsewhere.
typedef struct {
  u64 first;
  u32 split;   // how many there are of those
  u64 second;  // the number of the next, less `split`
  u32 count;   // in all
} Ranges;

FUNCTION Ranges one_range(u64 first, u32 count) {
  const Ranges ranges = {first, count, first, count};
  return ranges;
}

// This and the next take `rounds` items for each thread. The place should be a constant.
FUNCTION void fetch_ranges(const Context* c, u32 place, Ranges ranges, u32 rounds, Acc* items) {
  const Acc none = {0};
  UNROLL
  for (u32 k = 0; k < rounds; ++k) {
    const u32 index = k * THREADS + thread_index();
    items[k] = none;
    if (index < ranges.count)
      items[k] = get_item(c, place, (index < ranges.split ? ranges.first : ranges.second) + index);
  }
}

FUNCTION void put_in_tile(const Context* c, u32 first, u32 rounds, const Acc* items) {
  UNROLL
  for (u32 k = 0; k < rounds; ++k) set_tile(c, first + k * THREADS + thread_index(), items[k]);
}

FUNCTION void load_tile(const Context* c, u32 place, Ranges ranges) {
  Acc items[CHUNK_ITEMS];
  fetch_ranges(c, place, ranges, CHUNK_ITEMS, items);
  put_in_tile(c, 0, CHUNK_ITEMS, items);
}

FUNCTION void store_tile_to(const Context* c, u32 place, u64 first, u32 count) {
  UNROLL
  for (u32 k = 0; k < CHUNK_ITEMS; ++k) {
    const u32 index = k * THREADS + thread_index();
    if (index < count) set_item(c, place, first + index, get_tile(c, index));
  }
}

FUNCTION void store_tile(const Context* c, u32 place, u64 first, u32 count) {
  if (!HAS_PASSES || place == OUTPUT) {
    store_tile_to(c, OUTPUT, first, count);
  } else if (place == TEMPORARY) {
    store_tile_to(c, TEMPORARY, first, count);
  } else {
    store_tile_to(c, HOME, first, count);
  }
}
