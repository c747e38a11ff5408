// One launch counts the items that go first, in each span. A second splits each tile in two, and stores both parts.

FUNCTION GLOBAL u32* span_counts(const Context* c) { return (GLOBAL u32*)c->scratch; }

FUNCTION bool goes_first(const Context* c, Acc item) { return key_of(c, item).words[0] == 0; }

FUNCTION Ranges tile_at(const Context* c, u64 first) {
  return one_range(first, (u32)least(c->header.inputs - first, TILE_ITEMS));
}

// A span is header.pieces tiles.
FUNCTION u64 span_start(const Context* c, u64 span) {
  return least(c->header.inputs, span * c->header.pieces * TILE_ITEMS);
}

// It goes backwards, so that the second launch starts with what is still in the cache.
DEFINE_KERNEL(upsweep_count_spans, BLOCKS) {
  const u64 span = block_count() - 1 - block_index();
  u32 count = 0;
  for (u64 first = span_start(c, span); first < span_start(c, span + 1); first += TILE_ITEMS) {
    const Ranges ranges = tile_at(c, first);
    Acc items[CHUNK_ITEMS];
    fetch_ranges(c, INPUT, ranges, CHUNK_ITEMS, items);
    UNROLL
    for (u32 k = 0; k < CHUNK_ITEMS; ++k) count += has_round(k, ranges.count) && goes_first(c, items[k]);
  }
  u32 total;
  scan_block(c, count, THREADS, &total);
  if (thread_index() == 0) span_counts(c)[span] = total;
}

// Of a value below 2^44 from each thread.
FUNCTION u64 sum_block(const Context* c, u64 value) {
  u32 low;
  u32 high;
  scan_block(c, (u32)value & 0x3FFFFF, THREADS, &low);
  sync_block();
  scan_block(c, (u32)(value >> 22), THREADS, &high);
  sync_block();
  return ((u64)high << 22) + low;
}

// Returns how many items go first.
FUNCTION u32 split_tile(const Context* c, u32 count) {
  const u32 first = thread_index() * CHUNK_ITEMS;
  Acc items[CHUNK_ITEMS];
  u32 flags = 0;
  UNROLL
  for (u32 k = 0; k < CHUNK_ITEMS; ++k) {
    items[k] = get_tile(c, first + k);
    if (is_within(first, k, count) && goes_first(c, items[k])) flags |= 1U << k;
  }
  u32 total;
  u32 front = scan_block(c, count_ones(flags), THREADS, &total);
  u32 back = total + first - front;
  UNROLL
  for (u32 k = 0; k < CHUNK_ITEMS; ++k) set_tile(c, (flags >> k & 1) != 0 ? front++ : back++, items[k]);
  return total;
}

// Each warp's stores start on a multiple of its lanes, and so fill whole sectors.
FUNCTION void store_run(const Context* c, u64 position, u32 first, u32 count) {
  const u32 lead = (u32)position % LANES;
  UNROLL_SOME_STORES
  for (u32 at = thread_index(); at < lead + count; at += THREADS) {
    if (at >= lead) store_one(c, position - lead + at, get_tile(c, first + at - lead));
  }
}

DEFINE_KERNEL(upsweep_partition, BLOCKS) {
  const u64 span_first = span_start(c, block_index());
  const u64 span_end = span_start(c, block_index() + 1);
  Acc items[CHUNK_ITEMS];
  fetch_ranges(c, INPUT, tile_at(c, span_first), CHUNK_ITEMS, items);

  u64 earlier = 0;
  u64 all = 0;
  for (u32 span = thread_index(); span < block_count(); span += THREADS) {
    earlier += span < block_index() ? span_counts(c)[span] : 0;
    all += span_counts(c)[span];
  }
  u64 front = sum_block(c, earlier);
  const u64 passed = sum_block(c, all);
  if (block_index() == 0 && thread_index() == 0) tally(c, passed);

  for (u64 first = span_first; first < span_end; first += TILE_ITEMS) {
    const u32 count = tile_at(c, first).count;
    put_in_tile(c, count, items);
    if (first + TILE_ITEMS < span_end) fetch_ranges(c, INPUT, tile_at(c, first + TILE_ITEMS), CHUNK_ITEMS, items);
    sync_block();
    const u32 split = split_tile(c, count);
    sync_block();
    store_run(c, front, 0, split);
    store_run(c, passed + first - front, split, count - split);
    front += split;
    sync_block();
  }
}
