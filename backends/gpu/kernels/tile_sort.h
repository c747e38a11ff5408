// A stable merge sort of the segments in a tile. Each thread sorts a chunk in registers, and then pairs of runs merge,
// with each thread finding its own part of the result by the merge path.

// Two runs that lie end to end in the tile, and the part of their merged order that one thread makes.
typedef struct {
  u32 first;
  u32 middle;
  u32 end;
  u32 part;  // where that starts. There is none if it is not before `end`.
} Runs;

// Where in the first run the thread's part starts.
FUNCTION u32 find_split(const Context* c, Runs runs) {
  const u32 sum = runs.middle + runs.part;  // of its starts in the two runs
  u32 low = sum > runs.end + runs.first ? sum - runs.end : runs.first;
  u32 high = least_4(runs.part, runs.middle);
  while (low < high) {
    const u32 probe = (low + high) / 2;
    const bool is_past = precedes(c, key_of(c, get_tile(c, sum - 1 - probe)), key_of(c, get_tile(c, probe)));
    high = is_past ? probe : high;
    low = is_past ? low : probe + 1;
  }
  return low;
}

// Returns where it stopped in the first run. It reads up to a chunk past the end, and leaves what it finds there
// unused.
FUNCTION u32 merge_part(const Context* c, Runs runs, u32 a, Acc* items) {
  const u32 last = ORDER_IS_GUARDED ? runs.end - 1 : 0xFFFFFFFFU;
  u32 b = runs.middle + runs.part - a;
  Acc item_a = get_tile(c, least_4(a, last));
  Acc item_b = get_tile(c, least_4(b, last));
  Key key_a = key_of(c, item_a);
  Key key_b = key_of(c, item_b);
  UNROLL
  for (u32 k = 0; k < CHUNK_ITEMS; ++k) {
    const bool takes_b = ORDER_IS_GUARDED ? b < runs.end && (a >= runs.middle || precedes(c, key_b, key_a))
                                          : (b < runs.end) & ((a >= runs.middle) | precedes(c, key_b, key_a));
    items[k] = takes_b ? item_b : item_a;
    a += takes_b ? 0 : 1;
    b += takes_b ? 1 : 0;
    if (k + 1 == CHUNK_ITEMS) break;
    const u32 index = takes_b ? b : a;
    const Acc item = get_tile(c, least_4(index, last));
    const Key key = key_of(c, item);
    item_a = takes_b ? item_a : item;
    key_a = takes_b ? key_a : key;
    item_b = takes_b ? item : item_b;
    key_b = takes_b ? key : key_b;
  }
  return a;
}

FUNCTION void put_chunk(const Context* c, u32 first, u32 end, const Acc* items) {
  UNROLL
  for (u32 k = 0; k < CHUNK_ITEMS; ++k) {
    if (is_within(first, k, end)) set_tile(c, first + k, items[k]);
  }
}

// Neighbouring threads must have neighbouring parts. If the order is none, or a run is not in it, the parts may not
// meet, and items would be lost. Then the tile stays as it is, and so it does until `is_spoilt` is cleared.
FUNCTION void merge_runs(const Context* c, Runs runs) {
  Acc items[CHUNK_ITEMS];
  const bool has_part = runs.part < runs.end && runs.middle < runs.end;
  u32 stop = 0;
  if (has_part) {
    const u32 split = find_split(c, runs);
    if (ORDER_MAY_FAIL) thread_words(c, 0)[thread_index()] = split;
    stop = merge_part(c, runs, split, items);
  }
  sync_block();
#if ORDER_MAY_FAIL
  if (has_part && runs.part + CHUNK_ITEMS < runs.end && thread_words(c, 0)[thread_index() + 1] != stop)
    raise_local(&shared(c)->is_spoilt, 1);
  sync_block();
#endif
  if (has_part && (!ORDER_MAY_FAIL || shared(c)->is_spoilt == 0)) put_chunk(c, runs.part, runs.end, items);
  sync_block();
}

// A thread's chunk, and the segment that it is of. A segment's chunks go to neighbouring threads.
typedef struct {
  u32 first;  // of the segment, in the tile
  u32 end;
  u32 number;    // within the segment. The chunk may lie past the end.
  u64 position;  // of the tile's item `first`, in a segment that began before the tile
} Chunk;

FUNCTION void sort_chunk(const Context* c, Chunk chunk) {
  const u32 first = chunk.first + chunk.number * CHUNK_ITEMS;
  Acc items[CHUNK_ITEMS];
  Key keys[CHUNK_ITEMS];
  UNROLL
  for (u32 k = 0; k < CHUNK_ITEMS; ++k) {
    if (!is_within(first, k, chunk.end)) break;
    items[k] = with_position(get_tile(c, first + k), chunk.position + chunk.number * CHUNK_ITEMS + k);
    keys[k] = key_of(c, items[k]);
    UNROLL
    for (u32 j = k; j > 0; --j) {
      const bool swaps = precedes(c, keys[j], keys[j - 1]);
      const Acc item = items[j];
      const Key key = keys[j];
      items[j] = swaps ? items[j - 1] : item;
      keys[j] = swaps ? keys[j - 1] : key;
      items[j - 1] = swaps ? item : items[j - 1];
      keys[j - 1] = swaps ? key : keys[j - 1];
    }
  }
  put_chunk(c, first, chunk.end, items);
}

// No segment has more than `most_chunks`. A barrier must come before this, and it ends with one.
FUNCTION void sort_tile(const Context* c, Chunk chunk, u32 most_chunks) {
  if (ORDER_MAY_FAIL && thread_index() == 0) shared(c)->is_spoilt = 0;
  sort_chunk(c, chunk);
  sync_block();
  ROLLED
  for (u32 width = 1; width < most_chunks; width *= 2) {
    Runs runs;
    runs.first = chunk.first + (chunk.number & (0 - 2 * width)) * CHUNK_ITEMS;
    runs.middle = runs.first + width * CHUNK_ITEMS;
    runs.end = least_4(runs.middle + width * CHUNK_ITEMS, chunk.end);
    runs.part = chunk.first + chunk.number * CHUNK_ITEMS;
    merge_runs(c, runs);
  }
}
