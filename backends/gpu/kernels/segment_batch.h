// The trees of a batch of segments, one for each lane. Every lane first takes one whole chunk, which is aligned to the
// start of its own segment, so the chunks' totals meet across the lanes as those of a row do. Then each lane takes the
// loose items at the end of its segment.
//
// The items lie in a window in shared memory, where a scan's results take their place. Ranges may be anywhere, and so
// are read where they are.

#define ROUND_ITEMS (LANES * CHUNK)

// What a warp is working on.
typedef struct {
  bool are_totals;  // of pieces, in scratch memory
  bool stores;
  u64 origin;  // of the window
} Window;

FUNCTION volatile GLOBAL u32* piece_total(const Context* c, u64 share) {
  return scratch_array(c, c->header.temporary + 4 * ACC_WORDS * share);
}

FUNCTION LOCAL u32* window_of(const Context* c) {
  return (LOCAL u32*)(c->arena + CONTROL_BYTES) + warp() * (ROUND_ITEMS + LANES) * ACC_WORDS;
}

// A gap after each chunk's worth keeps the lanes in different banks.
FUNCTION u32 gapped(u32 at) { return at + at / CHUNK; }

// That of item `k` from `at`, for a `k` within a chunk, summed so that the addresses differ by constants.
FUNCTION LOCAL u32* in_window(const Context* c, u32 at, u32 k) {
  return window_of(c) + (gapped(at) + (at % CHUNK + k >= CHUNK ? 1 : 0)) * ACC_WORDS;
}

FUNCTION Acc read_item(const Context* c, Window window, u64 index) {
  return window.are_totals ? get_global(piece_total(c, index), 0) : load_one(c, index);
}

FUNCTION void fill_window(const Context* c, Window window, u32 count) {
  const u64 own = window.origin + lane();
  Acc items[CHUNK];
  if (count == ROUND_ITEMS && !window.are_totals) {
    UNROLL
    for (u32 k = 0; k < CHUNK; ++k) items[k] = load_one(c, own + k * LANES);
  } else {
    UNROLL
    for (u32 k = 0; k < CHUNK; ++k) {
      items[k] = padding();
      if (lane() + k * LANES < count) items[k] = read_item(c, window, own + k * LANES);
    }
  }
  sync_lanes();
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k)
    set_local(window_of(c), LANES >= CHUNK ? gapped(lane()) + gapped(k * LANES) : gapped(lane() + k * LANES), items[k]);
  sync_lanes();
}

FUNCTION void store_window(const Context* c, Window window, u32 count) {
  sync_lanes();
  const u64 own = window.origin + lane();
  if (window.are_totals) {
    ROLLED
    for (u32 at = lane(); at < count; at += LANES)
      set_global(piece_total(c, window.origin + at), 0, get_local(window_of(c), gapped(at)));
    return;
  }
  UNROLL_STORES
  for (u32 k = 0; k < CHUNK; ++k) {
    const u32 at = LANES >= CHUNK ? gapped(lane()) + gapped(k * LANES) : gapped(lane() + k * LANES);
    if (lane() + k * LANES < count) store_one(c, own + k * LANES, get_local(window_of(c), at));
  }
}

// A place in the window or, for ranges, in the input.
#if HAS_RANGES
typedef u64 Spot;
#else
typedef u32 Spot;
#endif

// Reads `count` items, which is a power of two, and returns their total.
FUNCTION Acc sweep_block_up(const Context* c, Window window, Spot at, Acc* items, u32 count) {
  UNROLL
  for (u32 k = 0; k < count; ++k)
    items[k] = HAS_RANGES ? read_item(c, window, at + k) : get_local(in_window(c, (u32)at, k), k);
  return sweep_items_up(c, items, count);
}

// Leaves their results in the window: the prefixes after them or, in the input of an exclusive scan, before them.
FUNCTION void sweep_block_down(const Context* c, Window window, u32 at, Acc* items, u32 count, Bounds bounds) {
  sweep_items_down(c, items, count, bounds.before);
  items[count - 1] = bounds.after;
  UNROLL
  for (u32 k = 0; k < count; ++k) {
    Acc result = items[k];
    if (!IS_INCLUSIVE && !window.are_totals) result = k == 0 ? bounds.before.value : items[k - (k != 0)];
    set_local(in_window(c, at, k), k, result);
  }
}

// A lane's chunk, which is number `number` of its segment.
typedef struct {
  bool exists;
  bool is_of_head;  // that segment is lane 0's
  u32 number;
  Spot at;
  Acc node;
  Acc items[CHUNK];
} Chunk;

// Each lane gives where its segment is, and how many whole chunks there are before it, and with it.
FUNCTION void find_chunk(const Context* c, Chunk* chunk, Spot at, u32 before, u32 through) {
  u32 owner = 0;
  UNROLL
  for (u32 level = LANE_BITS; level > 0; --level) {
    const u32 step = 1U << (level - 1);
    owner += word_from(c, through, owner + step - 1) <= lane() ? step : 0;
  }
  chunk->exists = lane() < word_from(c, through, LANES - 1);
  chunk->is_of_head = owner == 0;
  const u32 first = word_from(c, before, owner);
  chunk->number = chunk->exists ? lane() - first : 0;
  chunk->at = (HAS_RANGES ? pair_from(c, at, owner) : word_from(c, (u32)at, owner)) + chunk->number * CHUNK;
}

FUNCTION void sweep_chunks_up(const Context* c, Window window, Chunk* chunk) {
  chunk->node = padding();
  if (chunk->exists) chunk->node = sweep_block_up(c, window, chunk->at, chunk->items, CHUNK);
  UNROLL
  for (u32 level = 0; level < LANE_BITS; ++level) {
    const Acc left = from_lane(c, chunk->node, lane() - (1U << level));
    if ((chunk->number + 1) % (2U << level) == 0) chunk->node = combine(c, left, chunk->node);
  }
}

// Turns each node into the prefix that ends with its chunk.
FUNCTION void sweep_chunks_down(const Context* c, Chunk* chunk, Prefix start) {
  const u32 end = chunk->number + 1;
  if (chunk->exists && (end & chunk->number) == 0 && end != LANES) chunk->node = extend(c, start, chunk->node).value;
  UNROLL
  for (u32 level = LANE_BITS; level > 1; --level) {
    const u32 step = 1U << (level - 2);
    const Acc left = from_lane(c, chunk->node, lane() - step);
    if (end % (2 * step) == step && end != step) chunk->node = combine(c, left, chunk->node);
  }
}

FUNCTION void scan_chunks(const Context* c, Window window, Chunk* chunk, Prefix start) {
  Bounds bounds = {{from_lane(c, chunk->node, lane() - 1), true}, chunk->node};
  if (chunk->number == 0) bounds.before = start;
  if (chunk->exists) sweep_block_down(c, window, (u32)chunk->at, chunk->items, CHUNK, bounds);
}

// Extends a prefix by fewer items than a chunk has.
FUNCTION Prefix take_loose_items(const Context* c, Window window, Spot at, u32 count, Prefix prefix) {
  UNROLL
  for (u32 level = 1; level <= 4; ++level) {
    const u32 size = CHUNK >> level;
    if ((count & size) == 0) continue;
    Acc items[CHUNK];
    const Prefix longer = extend(c, prefix, sweep_block_up(c, window, at, items, size));
    const Bounds bounds = {prefix, longer.value};
    if (!IS_REDUCE) sweep_block_down(c, window, (u32)at, items, size, bounds);
    prefix = longer;
    at += size;
  }
  return prefix;
}
