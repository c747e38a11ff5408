// The trees of a warp's segments. Each lane takes one whole chunk, which is aligned to the start of its own segment, so
// the chunks' totals meet across the lanes as those of a row do. Then each lane takes the loose items at the end of one
// segment.

FUNCTION Prefix either_prefix(bool is_first, Prefix first, Prefix second) {
  const Prefix chosen = {either(is_first, first.value, second.value), is_first ? first.exists : second.exists};
  return chosen;
}

// A lane's chunk, which is number `number` of its segment.
typedef struct {
  bool exists;
  u32 number;
  Run run;
  Acc node;
  Acc items[CHUNK];
} Chunk;

FUNCTION void sweep_chunks_up(const Context* c, Window window, Chunk* chunk) {
  // Items that were left unset would hold their registers throughout the kernel.
  UNROLL
  for (u32 k = 0; k < CHUNK; ++k) chunk->items[k] = padding();
  chunk->node = padding();
  const bool is_harmless = !chunk->run.is_direct && !LOAD_IS_GUARDED;
  if (chunk->exists || is_harmless) chunk->node = sweep_run_up(c, window, chunk->run, chunk->items, CHUNK);
  UNROLL
  for (u32 level = 0; level < LANE_BITS; ++level) {
    const Acc left = from_lane(c, chunk->node, lane() - (1U << level));
    if ((chunk->number + 1) % (2U << level) == 0) chunk->node = combine(c, left, chunk->node);
  }
}

// Turns each node into the prefix that ends with its chunk, except that of a whole round.
FUNCTION void sweep_chunks_down(const Context* c, Chunk* chunk, Prefix start) {
  const u32 end = chunk->number + 1;
  if (chunk->exists && (end & chunk->number) == 0 && end != LANES) chunk->node = extend(c, start, chunk->node).value;
  const u32 step_back = (end & chunk->number) == 0 ? 0 : end & (0 - end);
  UNROLL
  for (u32 level = LANE_BITS; level > 1; --level) {
    const Acc left = from_lane(c, chunk->node, lane() - (1U << (level - 2)));
    if (step_back == 1U << (level - 2)) chunk->node = combine(c, left, chunk->node);
  }
}

FUNCTION void scan_chunks(const Context* c, Window window, Chunk* chunk, Prefix start) {
  const Prefix earlier = {from_lane(c, chunk->node, lane() - 1), true};
  const Bounds bounds = {either_prefix(chunk->number == 0, start, earlier), chunk->node};
  if (chunk->exists) sweep_run_down(c, window, chunk->run, chunk->items, CHUNK, bounds);
}

// If `count` has the binary digit `size`, extends the prefix by so many items, and moves the run on.
FUNCTION void take_digit(const Context* c, Window window, Run* run, u32 count, u32 size, Prefix* prefix) {
  if (size >= CHUNK || (count & size) == 0) return;
  Acc items[CHUNK];
  const Prefix longer = extend(c, *prefix, sweep_run_up(c, window, *run, items, size));
  const Bounds bounds = {*prefix, longer.value};
  if (!IS_REDUCE) sweep_run_down(c, window, *run, items, size, bounds);
  prefix->value = longer.value;
  prefix->exists = true;
  run->at += size;
}

// Extends a prefix by the items of a segment that do not fill a chunk.
FUNCTION Prefix take_loose_items(const Context* c, Window window, Run run, u32 length, Prefix prefix) {
  take_digit(c, window, &run, length, 8, &prefix);
  take_digit(c, window, &run, length, 4, &prefix);
  take_digit(c, window, &run, length, 2, &prefix);
  take_digit(c, window, &run, length, 1, &prefix);
  return prefix;
}

// Takes the whole chunks of a batch, which has a segment for each lane. `through` counts those of the lanes up to this
// one. Returns the prefix that the lane's own end with. Lane 0's segment starts from `head`.
FUNCTION Acc take_chunks(const Context* c, Window window, Run run, u32 chunks, u32 through, Prefix head) {
  u32 owner = 0;
  UNROLL
  for (u32 level = LANE_BITS; level > 0; --level) {
    const u32 step = 1U << (level - 1);
    owner += word_from(c, through, owner + step - 1) <= lane() ? step : 0;
  }
  Chunk chunk;
  chunk.number = lane() - word_from(c, through - chunks, owner);
  chunk.exists = lane() < word_from(c, through, owner);
  chunk.run = run;
  chunk.run.at = (HAS_RANGES ? pair_from(c, run.at, owner) : word_from(c, (u32)run.at, owner)) + chunk.number * CHUNK;
  if (!chunk.exists) chunk.number = chunk.run.at = 0;
  head = either_prefix(owner == 0, head, first_prefix(c));

  // Lanes with no chunk read the window's first, which a scan must not be writing.
  if (!IS_REDUCE) sync_lanes();
  sweep_chunks_up(c, window, &chunk);
  sweep_chunks_down(c, &chunk, head);
  if (!IS_REDUCE) {
    sync_lanes();
    scan_chunks(c, window, &chunk, head);
  }
  return from_lane(c, chunk.node, through - 1);
}

// The totals of a segment's whole rounds so far, by height.
FUNCTION LOCAL u32* round_digits(const Context* c) { return control(c)->pending + warp() * MOST_DIGITS * ACC_WORDS; }

FUNCTION void add_round(const Context* c, Spot rounds, Acc total) {
  u32 height = 0;
  ROLLED
  for (; (rounds >> height & 1) != 0; ++height) total = combine(c, get_local(round_digits(c), height), total);
  if (lane() == 0) set_local(round_digits(c), height, total);
  sync_lanes();
}

FUNCTION Prefix fold_rounds(const Context* c, Spot rounds, Prefix prefix) {
  ROLLED
  while (rounds != 0) {
    const u32 height = HAS_RANGES ? 63 - count_leading_zeros(rounds) : highest_bit((u32)rounds);
    prefix = extend(c, prefix, get_local(round_digits(c), height));
    rounds -= (Spot)1 << height;
  }
  return prefix;
}
