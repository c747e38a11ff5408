// A tile of items in shared memory. Neighbouring threads move neighbouring items in and out, and in between each works
// on a chunk of up to CHUNK_ITEMS in a row. Chunks of an odd size fall in different banks. Where they may be
// short or even, a gap now and then sees to that.

#define TILE_ITEMS (THREADS * CHUNK_ITEMS)

// Two words for each thread lie between Shared and the tile.
FUNCTION LOCAL u32* thread_words(const Context* c, u32 which) {
  return (LOCAL u32*)(c->arena + SHARED_BYTES) + which * THREADS;
}

FUNCTION u32 with_gaps(u32 index) { return HAS_GAPS ? index + index / GAP_ITEMS : index; }
FUNCTION Acc get_tile(const Context* c, u32 index) { return get_shared(c->arena + TILE_AT, with_gaps(index)); }
FUNCTION void set_tile(const Context* c, u32 index, Acc item) {
  set_shared(c->arena + TILE_AT, with_gaps(index), item);
}

// That of the item `round * THREADS + thread_index()`.
FUNCTION u32 in_round(u32 round) {
  if (THREADS % GAP_ITEMS != 0) return with_gaps(round * THREADS + thread_index());
  return with_gaps(round * THREADS) + with_gaps(thread_index());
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

// Short lines leave a tile half empty.
FUNCTION bool is_done(u32 round, u32 count) {
  return HAS_GAPS && round == (CHUNK_ITEMS + 1) / 2 && count <= round * THREADS;
}

// It takes up to `rounds` items for each thread. The place should be a constant.
FUNCTION void fetch_ranges(const Context* c, u32 place, Ranges ranges, u32 rounds, Acc* items) {
  const Acc none = {0};
  const u64 first = AS_BASE(ranges.first + thread_index());
  const u64 second = AS_BASE(ranges.second + thread_index() - (IS_MERGE ? c->header.inputs : 0));
  UNROLL
  for (u32 k = 0; k < rounds; ++k) items[k] = none;
  UNROLL
  for (u32 k = 0; k < rounds && !is_done(k, ranges.count); ++k) {
    const bool is_first = has_round(k, ranges.split);
    if (!has_round(k, ranges.count)) continue;
    if (IS_MERGE) {
      items[k] = is_first ? load_one(c, first + k * THREADS) : load_second(c, second + k * THREADS);
    } else {
      items[k] = get_item(c, place, AS_BASE(is_first ? first : second) + k * THREADS);
    }
  }
}

FUNCTION void put_in_tile(const Context* c, u32 count, const Acc* items) {
  UNROLL
  for (u32 k = 0; k < CHUNK_ITEMS && !is_done(k, count); ++k) set_shared(c->arena + TILE_AT, in_round(k), items[k]);
}

FUNCTION Acc take_from_tile(const Context* c, u32 round) { return get_shared(c->arena + TILE_AT, in_round(round)); }

FUNCTION void load_tile(const Context* c, u32 place, Ranges ranges) {
  Acc items[CHUNK_ITEMS];
  fetch_ranges(c, place, ranges, CHUNK_ITEMS, items);
  put_in_tile(c, ranges.count, items);
}

FUNCTION void store_tile_to(const Context* c, u32 place, u64 first, u32 count) {
  const u64 base = AS_BASE(first + thread_index());
  UNROLL_STORES
  for (u32 k = 0; k < CHUNK_ITEMS && !is_done(k, count); ++k) {
    if (has_round(k, count)) set_item(c, place, base + k * THREADS, take_from_tile(c, k));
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
