// A warp walks through some segments. It takes the whole rounds of a long one first, and then a batch: what is left of
// that one, and as many more as it has lanes for.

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

// Has the cache fetch the round after the window. Where stores or gathers keep memory busy, that would only lose.
FUNCTION void look_ahead(const Context* c, const Walk* walk) {
  const bool is_in_order = (walk->is_lone || !HAS_RANGES) & !walk->window.are_totals;
  if (!IS_REDUCE || LOAD_GATHERS || ROUND_ITEMS < 16) return;
  if (TOGETHER(is_in_order & (walk->items >= 2 * ROUND_ITEMS)) && lane() == 0)
    expect_items(c, walk->window.origin + ROUND_ITEMS, ROUND_ITEMS);
}

FUNCTION void move_on(Walk* walk, u32 count) {
  walk->window.origin += count;
  walk->items -= count;
}

// Unless IS_DIRECT, the window holds the first.
FUNCTION void take_rounds(const Context* c, Walk* walk, Spot rounds) {
  const Prefix start = walk->head;
  const bool scans = !IS_REDUCE && walk->stores;
  ROLLED
  for (Spot done = 0; TOGETHER(done < rounds); ++done) {
    look_ahead(c, walk);
    Chunk chunk;
    chunk.exists = true;
    chunk.number = lane();
    chunk.run.is_direct = WINDOW_BYTES == 0;
    chunk.run.at = lane() * CHUNK;
    if (!chunk.run.is_direct && TOGETHER(IS_DIRECT || done != 0)) {
      load_rows(c, walk->window, 0, ROUND_ITEMS, chunk.items);
      put_rows(c, chunk.items);
    }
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
      store_rows(c, walk->window, ROUND_ITEMS);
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

// Lane 0's starts where the window has been `covered` to or, for a range, has had `skipped` items taken.
FUNCTION Extent extent_of_lane(const Context* c, const Walk* walk, u32 covered, Spot skipped) {
  Extent own = {0, lane() == 0 ? walk->items : ENDLESS};
  if (TOGETHER(walk->is_lone)) return own;
  const u64 number = walk->next + lane();
  expect_segment(c, number + 2 * LANES);
#if HAS_RANGES
  own.length = ENDLESS;
  if (lane() < walk->segments) {
    const Segment segment = segment_at(c, number);
    own.at = segment.first + (lane() == 0 ? skipped : 0) - walk->window.origin;
    own.length = segment.length - (lane() == 0 ? skipped : 0);
  }
#else
  const u64 place = lane() < walk->segments ? place_of(c, number + 1) : (u64)-1;
  const u32 end = place - walk->window.origin <= walk->items ? (u32)(place - walk->window.origin) : ENDLESS;
  const u32 previous = word_from(c, end, lane() - 1);
  own.at = lane() == 0 ? covered : previous;
  own.length = end == ENDLESS || end < own.at ? ENDLESS : end - own.at;
#endif
  return own;
}

// Takes as many segments as fit, and returns their number.
FUNCTION u32 take_batch(const Context* c, const Walk* walk, Extent own) {
  const Window window = walk->window;
  const u32 length = (u32)own.length;
  u32 taken = first_lane(c, (own.length >= ROUND_ITEMS) | (!IS_DIRECT && own.at + length > ROUND_ITEMS));
  const u32 chunks = lane() < taken ? length / CHUNK : 0;
  Prefix prefix = either_prefix(lane() == 0, walk->head, first_prefix(c));
  Run run = {IS_DIRECT, own.at};

  if (TOGETHER(first_lane(c, chunks != 0) != LANES)) {
    u32 through = scan_lanes(c, chunks);
    if (IS_DIRECT) {
      taken = (u32)least(taken, first_lane(c, through > LANES));
      through = (u32)least(through, word_from(c, through, taken - 1));
    }
    const Prefix chunked = {take_chunks(c, window, run, chunks, through, walk->head), true};
    prefix = either_prefix(chunks != 0, chunked, prefix);
    run.at += chunks * CHUNK;
  }
  if (lane() < taken) {
    prefix = take_loose_items(c, window, run, length, prefix);
    if (IS_REDUCE && window.are_totals) set_global(piece_total(c, window.origin + length - 1), 0, prefix.value);
    if (IS_REDUCE && !window.are_totals) store_one(c, walk->next + lane(), prefix.value);
  }
  return taken;
}

// Takes batches from one window, for as long as another such would fit. Returns how many items they had.
FUNCTION u32 take_window(const Context* c, Walk* walk, Extent own) {
  u32 covered = 0;
  ROLLED
  for (;;) {
    const u32 taken = take_batch(c, walk, own);
    const u32 end = HAS_RANGES ? 0 : word_from(c, (u32)(own.at + own.length), taken - 1);
    const u32 count = taken == 0 ? 0 : end - covered;
    covered += count;
    walk->next += taken;
    walk->segments -= taken;
    walk->head = first_prefix(c);
    if (IS_DIRECT || !TOGETHER((taken == LANES) & (covered + count <= ROUND_ITEMS) & (walk->segments != 0))) break;
    own = extent_of_lane(c, walk, covered, 0);
  }
  if (!IS_REDUCE) store_rows(c, walk->window, covered);
  move_on(walk, covered);
  return covered;
}

// A window is loaded before its segments are known, so that the two waits overlap. What they leave of it is loaded
// again from the cache, unless it was gathered.
FUNCTION void take_walk(const Context* c, Walk* walk) {
  Spot skipped = 0;
  u32 covered = 0;
  u32 kept = 0;
  ROLLED
  while (TOGETHER(walk->segments != 0)) {
    Acc items[CHUNK];
    const u32 count = (u32)least(walk->items, ROUND_ITEMS);
    if (!IS_DIRECT) load_rows(c, walk->window, kept, count, items);
    const Extent own = extent_of_lane(c, walk, 0, skipped);
    if (kept != 0) keep_rows(c, covered, kept, items);
    if (!IS_DIRECT) put_rows(c, items);
    const Spot length = HAS_RANGES ? pair_from(c, own.length, 0) : word_from(c, (u32)own.length, 0);
    if (TOGETHER(length == ENDLESS)) break;
    skipped = length - length % ROUND_ITEMS;
    if (TOGETHER(skipped == 0)) {
      look_ahead(c, walk);
      covered = take_window(c, walk, own);
      if (LOAD_GATHERS && !IS_DIRECT) kept = count - covered;
    } else {
      kept = 0;
      if (HAS_RANGES) walk->window.origin += pair_from(c, own.at, 0);
      take_rounds(c, walk, length / ROUND_ITEMS);
      if (TOGETHER(!walk->stores || walk->last != 0)) return;
    }
  }
  // Only bad offsets leave any. This reports them.
  ROLLED
  for (Spot number = lane(); number < walk->segments; number += LANES) segment_at(c, walk->next + number);
}
