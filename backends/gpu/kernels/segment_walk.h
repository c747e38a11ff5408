// A warp walks through some segments, a window at a time. A window starts where a segment does, or a whole number of
// rounds after that. It then holds one whole round, or as many segments as end in it.

// Either the segments from `next` to `end`, which are all shorter than a share, or a lone stretch of segment `next`.
typedef struct {
  Window window;  // at the first item
  u64 next;
  u64 end;
  u64 limit;  // no item from here on is its own
  bool is_lone;
  Prefix start;
  bool has_last;  // a piece's last prefix comes from further up the tree
  Acc last;
} Walk;

FUNCTION Segment segment_of_lane(const Context* c, const Walk* walk) {
  Segment own = {0, walk->is_lone ? walk->limit - walk->window.origin : 0, walk->window.origin};
  if (!walk->is_lone && walk->next + lane() < walk->end) own = segment_at(c, walk->next + lane());
  return own;
}

// The totals of the whole rounds so far, by height.
FUNCTION LOCAL u32* round_digits(const Context* c) { return control(c)->pending + warp() * MOST_DIGITS * ACC_WORDS; }

FUNCTION void add_round(const Context* c, u64 rounds, Acc total) {
  u32 height = 0;
  for (; (rounds >> height & 1) != 0; ++height) total = combine(c, get_local(round_digits(c), height), total);
  if (lane() == 0) set_local(round_digits(c), height, total);
  sync_lanes();
}

FUNCTION Prefix fold_rounds(const Context* c, u64 rounds, Prefix prefix) {
  while (rounds != 0) {
    const u32 height = 63 - count_leading_zeros(rounds);
    prefix = extend(c, prefix, get_local(round_digits(c), height));
    rounds -= (u64)1 << height;
  }
  return prefix;
}

// The first segment that is left, of which whole rounds may have been taken.
typedef struct {
  u64 rounds;
  Prefix prefix;
} Head;

FUNCTION void take_round(const Context* c, const Walk* walk, Window window, Head* head, u64 left) {
  Chunk chunk;
  chunk.exists = true;
  chunk.number = lane();
  chunk.at = (HAS_RANGES ? window.origin : 0) + lane() * CHUNK;
  sweep_chunks_up(c, window, &chunk);
  add_round(c, head->rounds++, from_lane(c, chunk.node, LANES - 1));
  const bool scans = !IS_REDUCE && window.stores;
  if (!scans && left >= 2 * ROUND_ITEMS) return;

  const Prefix before = head->prefix;
  head->prefix = fold_rounds(c, head->rounds, walk->start);
  if (!scans) return;
  sweep_chunks_down(c, &chunk, before);
  if (lane() == LANES - 1) chunk.node = head->prefix.value;
  if (lane() == LANES - 1 && walk->has_last && left == ROUND_ITEMS) chunk.node = walk->last;
  scan_chunks(c, window, &chunk, before);
}

// Takes as many segments as fit, and returns their number. `covered` is how much of the window has been taken.
FUNCTION u32 take_batch(const Context* c, Walk* walk, Window window, Head* head, Segment* own, u32* covered) {
  const u64 skipped = lane() == 0 ? head->rounds * ROUND_ITEMS : 0;
  const u64 first = own->first + skipped - (HAS_RANGES ? 0 : window.origin);
  const u32 length = (u32)least(own->length - skipped, ROUND_ITEMS);
  Spot at = (Spot)first;
  bool fits = walk->next + lane() < walk->end && length < ROUND_ITEMS;
  if (!HAS_RANGES) {
    const u32 previous_end = word_from(c, (u32)at + length, lane() - 1);
    fits = fits && first == (lane() == 0 ? *covered : previous_end) && at + length <= ROUND_ITEMS;
  }
  u32 taken = first_lane(c, !fits);
  u32 chunks = lane() < taken ? length / CHUNK : 0;
  const bool has_chunks = first_lane(c, chunks != 0) != LANES;
  const u32 through = has_chunks ? scan_lanes(c, chunks) : 0;
  if (HAS_RANGES) taken = first_lane(c, lane() >= taken || through > LANES);
  if (taken == 0) return 0;
  if (!HAS_RANGES) *covered = word_from(c, (u32)at + length, taken - 1);

  const u64 number = walk->next + lane();
  walk->next += taken;
  if (!walk->is_lone) *own = segment_of_lane(c, walk);

  Prefix prefix = first_prefix(c);
  if (lane() == 0) prefix = head->prefix;
  if (has_chunks) {
    Chunk chunk;
    find_chunk(c, &chunk, at, through - chunks,
               HAS_RANGES ? (u32)least(through, word_from(c, through, taken - 1)) : through);
    Prefix start = first_prefix(c);
    if (chunk.is_of_head) start = head->prefix;
    sweep_chunks_up(c, window, &chunk);
    sweep_chunks_down(c, &chunk, start);
    if (!IS_REDUCE) scan_chunks(c, window, &chunk, start);
    const Prefix chunked = {from_lane(c, chunk.node, through - 1), true};
    if (chunks != 0) prefix = chunked;
  }
  if (lane() < taken) {
    prefix = take_loose_items(c, window, at + chunks * CHUNK, length % CHUNK, prefix);
    if (IS_REDUCE && window.are_totals) set_global(piece_total(c, walk->limit - 1), 0, prefix.value);
    if (IS_REDUCE && !window.are_totals) store_one(c, number, prefix.value);
  }
  head->rounds = 0;
  head->prefix = first_prefix(c);
  return taken;
}

// If it does not store, it is one piece, whose total it leaves among the digits.
FUNCTION void take_walk(const Context* c, Walk* walk, u64 share_items) {
  Segment own = segment_of_lane(c, walk);
  Head head = {0, walk->start};
  Window window = walk->window;
  while (TOGETHER(walk->next < walk->end)) {
    const u64 origin = pair_from(c, own.first, 0) + head.rounds * ROUND_ITEMS;
    const u64 left = pair_from(c, own.length, 0) - head.rounds * ROUND_ITEMS;
    const bool is_astray =
        origin != window.origin || origin + left > least(walk->limit, walk->window.origin + 2 * share_items);
    if (TOGETHER(!HAS_RANGES && !walk->is_lone && is_astray)) break;
    if (TOGETHER(left == 0 && !window.stores)) return;

    window.origin = origin;
    if (!HAS_RANGES) {
      if (lane() == 0 && !window.are_totals && origin + (AHEAD + 1) * ROUND_ITEMS <= walk->limit && ROUND_ITEMS >= 16 &&
          AHEAD != 0)
        expect_items(c, origin + AHEAD * ROUND_ITEMS, ROUND_ITEMS);
      fill_window(c, window, (u32)least(walk->limit - origin, ROUND_ITEMS));
    }
    u32 covered = 0;
    if (TOGETHER(left >= ROUND_ITEMS)) {
      take_round(c, walk, window, &head, left);
      covered = ROUND_ITEMS;
    } else {
      while (TOGETHER(take_batch(c, walk, window, &head, &own, &covered) == LANES)) {
      }
    }
    if (!IS_REDUCE && window.stores) store_window(c, window, covered);
    window.origin += covered;
  }
  // Only bad offsets lead astray. One of them is among those that are left, unless it has been seen.
  for (u64 number = walk->next + lane(); number < walk->end; number += LANES) segment_at(c, number);
}
