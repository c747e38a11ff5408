// A warp walks through some segments. It takes the whole rounds of a long one first, and then a batch: what is left of
// that one, and as many more as it has lanes for.

// Segments that are shorter than this are taken where they lie, a lane each, as that leaves few gaps in a warp's reads.
#define TINY (CHUNK < 4 ? CHUNK : 4)
#define BATCH_ROWS (CHUNK < 8 ? CHUNK : 8)  // of the window, that are loaded at once

typedef struct {
  Window window;  // at the first item that is left
  Spot items;     // that are left, unless they are of several ranges
  u64 next;       // the first segment that is left,
  Spot segments;  // and how many there are
  bool is_lone;   // it is one stretch, of all the items
  bool stores;    // else it is a piece, whose total it leaves among the digits
  Prefix head;    // what segment `next` goes on from
  u64 last;       // a piece's last prefix comes from further up the tree: which total that is, plus 1
} Walk;

// Has the cache fetch what lies a round ahead of the next `count` items. Asking takes a while, so it is done for a
// whole round at a time.
FUNCTION void look_ahead(const Context* c, const Walk* walk, u32 count) {
  const u32 left = ROUND_ITEMS - (u32)walk->window.origin % ROUND_ITEMS;
  const bool is_in_order = (walk->is_lone || !HAS_RANGES) & !walk->window.are_totals;
  const u32 lead = left + (AHEAD - 1) * ROUND_ITEMS;
  if (AHEAD == 0 || ROUND_ITEMS < 16 || !TOGETHER(is_in_order & (count >= left) & (lead + ROUND_ITEMS <= walk->items)))
    return;
  if (lane() == 0) expect_items(c, walk->window.origin + lead, ROUND_ITEMS);
}

FUNCTION void move_on(Walk* walk, u32 count) {
  walk->window.origin += count;
  walk->items -= count;
}

FUNCTION void take_rounds(const Context* c, Walk* walk, Spot rounds) {
  const Prefix start = walk->head;
  const bool scans = !IS_REDUCE && walk->stores;
  ROLLED
  for (Spot done = 0; TOGETHER(done < rounds); ++done) {
    look_ahead(c, walk, ROUND_ITEMS);
    Chunk chunk;
    chunk.exists = true;
    chunk.number = lane();
    chunk.run.is_direct = WINDOW_BYTES == 0;
    chunk.run.at = lane() * CHUNK;
    if (!chunk.run.is_direct) fill_rows(c, walk->window, 0, CHUNK, ROUND_ITEMS);
    sync_lanes();
    sweep_chunks_up(c, walk->window, &chunk);
    add_round(c, done, from_lane(c, chunk.node, LANES - 1));
    if (TOGETHER(scans)) {
      const Prefix before = walk->head;
      walk->head = fold_rounds(c, done + 1, start);
      sweep_chunks_down(c, &chunk, before);
      if (lane() == LANES - 1) chunk.node = walk->head.value;
      if (lane() == LANES - 1 && walk->last != 0 && done + 1 == rounds)
        chunk.node = get_global(piece_total(c, walk->last - 1), 0);
      scan_chunks(c, walk->window, &chunk, before);
      sync_lanes();
      store_rows(c, walk->window, 0, CHUNK, ROUND_ITEMS);
      sync_lanes();
    }
    move_on(walk, ROUND_ITEMS);
  }
  if (IS_REDUCE) walk->head = fold_rounds(c, rounds, start);
}

// A lane's segment, from the window's origin. One that is not the walk's, or that only bad offsets give, is endless.
typedef struct {
  Spot at;
  Spot length;
} Extent;

#define ENDLESS ((Spot) - 1)

// Lane 0's has had `skipped` items taken.
FUNCTION Extent extent_of_lane(const Context* c, const Walk* walk, Spot skipped) {
  Extent own = {0, lane() == 0 ? walk->items : ENDLESS};
  if (TOGETHER(walk->is_lone)) return own;
  const u64 number = walk->next + lane();
  if (lane() < 2) expect_segment(c, walk->next + (2 + lane()) * LANES);
#if HAS_RANGES
  own.length = ENDLESS;
  if (lane() < walk->segments) {
    const Segment segment = segment_at(c, number);
    own.at = segment.first + (lane() == 0 ? skipped : 0) - walk->window.origin;
    own.length = segment.length - (lane() == 0 ? skipped : 0);
  }
#else
  const u64 place = lane() < walk->segments ? place_of(c, number + 1) : (u64)-1;
  if (place == c->header.inputs) segment_at(c, number);  // it may stand for any that is greater
  const u32 end = place - walk->window.origin <= walk->items ? (u32)(place - walk->window.origin) : ENDLESS;
  const u32 previous = word_from(c, end, lane() - 1);
  own.at = lane() == 0 ? 0 : previous;
  own.length = end == ENDLESS || end < own.at ? ENDLESS : end - own.at;
#endif
  return own;
}

// Returns how many segments it has taken, which is at least lane 0's.
FUNCTION u32 take_batch(const Context* c, Walk* walk, Extent own) {
  const Window window = walk->window;
  Prefix prefix = first_prefix(c);
  if (lane() == 0) prefix = walk->head;
  const u32 length = (u32)own.length;
  u32 taken = first_lane(c, own.length >= ROUND_ITEMS);
  u32 count = 0;

  if (!IS_DIRECT && TOGETHER(first_lane(c, (own.length >= TINY) | window.are_totals) == taken)) {
    count = word_from(c, (u32)own.at + length, taken - 1);
    look_ahead(c, walk, count);
    const Run run = {true, own.at};
    if (lane() < taken) prefix = take_loose_items(c, window, run, length, TINY, prefix);
  } else {
    u32 chunks = lane() < taken ? length / CHUNK : 0;
    const bool has_chunks = TOGETHER(first_lane(c, chunks != 0) != LANES);
    u32 through = 0;
    if (has_chunks) {
      through = scan_lanes(c, chunks);
      taken = (u32)least(taken, first_lane(c, through > LANES));
      through = (u32)least(through, word_from(c, through, taken - 1));
    }
    if (!HAS_RANGES) count = word_from(c, (u32)own.at + length, taken - 1);
    look_ahead(c, walk, count);
    ROLLED
    for (u32 first = 0; TOGETHER(!IS_DIRECT && first < count); first += BATCH_ROWS * LANES)
      fill_rows(c, window, first, BATCH_ROWS, count);
    sync_lanes();

    Run run = {IS_DIRECT, own.at};
    if (has_chunks) {
      const Prefix chunked = {take_chunks(c, window, run, chunks, through, walk->head), true};
      if (chunks != 0) prefix = chunked;
    }
    run.at += chunks * CHUNK;
    if (lane() < taken) prefix = take_loose_items(c, window, run, length, CHUNK, prefix);
    sync_lanes();
    ROLLED
    for (u32 first = 0; TOGETHER(!IS_REDUCE && first < count); first += BATCH_ROWS * LANES)
      store_rows(c, window, first, BATCH_ROWS, count);
    if (!IS_REDUCE) sync_lanes();
  }

  if (IS_REDUCE && lane() < taken) {
    if (window.are_totals) set_global(piece_total(c, window.origin + length - 1), 0, prefix.value);
    if (!window.are_totals) store_one(c, walk->next + lane(), prefix.value);
  }
  move_on(walk, count);
  return taken;
}

FUNCTION void take_walk(const Context* c, Walk* walk) {
  Spot skipped = 0;
  ROLLED
  while (TOGETHER(walk->segments != 0)) {
    const Extent own = extent_of_lane(c, walk, skipped);
    const Spot length = HAS_RANGES ? pair_from(c, own.length, 0) : word_from(c, (u32)own.length, 0);
    if (TOGETHER(length == ENDLESS)) break;
    if (TOGETHER(length >= ROUND_ITEMS)) {
      if (HAS_RANGES) walk->window.origin += pair_from(c, own.at, 0);
      take_rounds(c, walk, length / ROUND_ITEMS);
      if (TOGETHER(!walk->stores || walk->last != 0)) return;
      skipped = length - length % ROUND_ITEMS;
      continue;
    }
    const u32 taken = take_batch(c, walk, own);
    walk->next += taken;
    walk->segments -= taken;
    walk->head = first_prefix(c);
    skipped = 0;
  }
  // Only bad offsets leave any. This reports them.
  ROLLED
  for (Spot number = lane(); number < walk->segments; number += LANES) segment_at(c, walk->next + number);
}
