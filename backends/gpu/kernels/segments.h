// Reduces and scans ragged segments, each by its own tree. A warp takes one share of the work. Shares are measured in
// items and segments together, so that they are even whatever the lengths: item p of segment s is at the point
// place + s + p. A share owns what starts among its points.
//
// A segment that is as long as a share is cut into pieces of that length, and a tail. At most one piece starts in each
// share, which so has room for one total. Those of a segment lie side by side, and are walked as a segment themselves.

// Where a share starts. A warp keeps its own and the next in shared memory, as it seldom needs them.
typedef struct {
  u64 segment;
  u64 position;  // 0, or the end of a piece
  u64 first;     // the segment's first item
  u64 length;    // which only counts with a position
} Cut;

FUNCTION LOCAL Cut* own_cuts(const Context* c) {
  return (LOCAL Cut*)(c->arena + CONTROL_BYTES + WARPS * WINDOW_BYTES) + 2 * warp();
}

// Whatever the offsets are, two shares find the same cut between them, so every segment is some share's.
FUNCTION void find_cuts(const Context* c, u64 count, u64 points, u64 share, u32 height) {
  u64 lows[2] = {0, 0};
  ROLLED
  for (u64 step = count; TOGETHER(step > 1);) {
    step = (step + LANES) / (LANES + 1);
    bool is_beyond[2];
    UNROLL
    for (u32 side = 0; side < 2; ++side) {
      const u64 probe = lows[side] + (lane() + 1) * step;
      is_beyond[side] = (probe >= count) | (place_of(c, least(probe, count - 1)) + probe > (share + side) << height);
    }
    UNROLL
    for (u32 side = 0; side < 2; ++side) lows[side] += first_lane(c, is_beyond[side]) * step;
  }
  ROLLED
  for (u32 side = lane(); side < 2; side += LANES) {
    const u64 point = (share + side) << height;
    const u64 number = point >= points ? count - 1 : side == 0 ? lows[0] : lows[1];
    const Segment bounds = segment_at(c, number);
    const u64 start = bounds.place + number;
    Cut cut = {number, start < point ? (((point - start - 1) >> height) + 1) << height : 0, bounds.first,
               bounds.length};
    if (cut.position > cut.length || point >= points) cut.segment += 1, cut.position = 0, cut.first += cut.length;
    own_cuts(c)[side] = cut;
  }
  sync_lanes();
}

FUNCTION GLOBAL u32* piece_counters(const Context* c) { return (GLOBAL u32*)(c->scratch + c->header.counters); }

// Whether the warp goes on with the segment's prefixes, having totalled a piece: as the last to do so or, in a launch
// of their own, as the owner of the first.
FUNCTION bool takes_prefixes(const Context* c, u64 first_share, u64 share, u64 pieces) {
#if IS_SINGLE_PASS
  const u32 earlier = lane() == 0 ? count_in(piece_counters(c) + first_share) : 0;
  sync_lanes();
  return word_from(c, earlier, 0) == pieces - 1;
#else
  return share == first_share;
#endif
}

// Makes it the walk of the segments that start in the share, and are shorter than it.
FUNCTION void aim_at_segments(const Context* c, Walk* walk, u32 height) {
  const LOCAL Cut* const cuts = own_cuts(c);
  const bool has_tail = cuts[0].position != 0;
  walk->is_lone = false;
  walk->next = cuts[0].segment + (has_tail ? 1 : 0);
  walk->window.origin = cuts[0].first + (has_tail ? cuts[0].length : 0);
  // Good offsets are within these bounds.
  const i64 items = (i64)(cuts[1].first - walk->window.origin);
  const i64 segments = (i64)(cuts[1].segment - walk->next);
  walk->items = items < 0 ? 0 : (Spot)least(items, (u64)2 << height);
  walk->segments = segments < 0 ? 0 : (Spot)least(segments, (u64)1 << height);
  ROLLED
  for (i64 k = (i64)walk->segments + lane(); k < segments; k += LANES) segment_at(c, walk->next + k);

  // A place at the input's end may stand for one that is past it.
  bool is_at_end = !HAS_RANGES && cuts[1].first == c->header.inputs;
  ROLLED
  for (i64 left = (i64)walk->segments; TOGETHER(is_at_end & (left > 0)); left -= LANES) {
    const bool is_before = lane() < left && segment_at(c, walk->next + left - 1 - lane()).place != c->header.inputs;
    is_at_end = first_lane(c, is_before) == LANES;
  }
}

FUNCTION void take_share(const Context* c, u64 share, u32 height) {
  u32 jobs = (u32)c->header.jobs;
  if (own_cuts(c)[1].position == 0) jobs &= JOB_SEGMENTS | JOB_TAIL;
  // Where one launch does it all, the tail is left to the warp that has its prefix.
  const bool is_one_launch = IS_REDUCE && IS_SINGLE_PASS;
  if (is_one_launch || own_cuts(c)[0].position == 0 || own_cuts(c)[0].segment == own_cuts(c)[1].segment)
    jobs &= ~JOB_TAIL;

  // One loop, so that the kernel has one copy of the walk.
  ROLLED
  while (TOGETHER(jobs != 0)) {
    const u32 job = jobs & (0 - jobs);
    jobs ^= job;
    const u32 side = job == JOB_TAIL && !is_one_launch ? 0 : 1;
    const Cut cut = own_cuts(c)[side];
    const u32 first_share = (u32)(share + side - (cut.position >> height));
    const u32 pieces = (u32)(cut.length >> height);
    const u32 done = job == JOB_TAIL ? pieces : (u32)(cut.position >> height) - 1;
    Walk walk = {{false, cut.first + ((u64)done << height)},
                 (Spot)1 << height,
                 cut.segment,
                 1,
                 true,
                 job != JOB_TOTAL,
                 first_prefix(c),
                 0};

    if (TOGETHER(job == JOB_SEGMENTS)) {
      aim_at_segments(c, &walk, height);
    } else if (TOGETHER(job == JOB_PREFIXES)) {
      if (!TOGETHER(takes_prefixes(c, first_share, share, pieces))) continue;
      walk.window.are_totals = true;
      walk.window.origin = first_share;
      walk.items = pieces;
      if (is_one_launch) jobs |= JOB_TAIL;
    } else if (job != JOB_TOTAL) {
      if (done != 0) walk.head.value = get_global(piece_total(c, first_share + done - 1), 0), walk.head.exists = true;
      if (job == JOB_TAIL) walk.items = (Spot)(cut.length - ((u64)done << height));
      if (!IS_REDUCE && job == JOB_PIECE) walk.last = share + 1;
    }
    take_walk(c, &walk);
    if (!walk.stores && lane() == 0)
      set_global(piece_total(c, share), 0, get_local(round_digits(c), height - highest_bit(ROUND_ITEMS)));
    sync_lanes();
  }
}

// Bad offsets can leave a counter at any number, so the last block clears those in the queue's state.
FUNCTION void clear_counters(const Context* c) {
#if IS_SINGLE_PASS
  if (c->header.counters != SCRATCH_COUNTERS || (c->header.jobs & JOB_TOTAL) == 0) return;
  GLOBAL u32* const finished = (GLOBAL u32*)(c->scratch + SCRATCH_FINISHED);
  sync_block();
  if (TOGETHER(warp() != 0)) return;
  const u32 earlier = lane() == 0 && block_count() != 1 ? count_in(finished) : 0;
  sync_lanes();
  if (TOGETHER(word_from(c, earlier, 0) != block_count() - 1)) return;
  if (lane() == 0) *finished = 0;
  for (u32 share = lane(); share < (u32)c->header.tiles; share += LANES) piece_counters(c)[share] = 0;
#endif
}

DEFINE_KERNEL(upsweep_segments, BLOCKS) {
  const u64 count = count_of(c);
  u64 points = c->header.inputs + count;
  if (HAS_RANGES) {
    const Segment last = segment_at(c, count - 1);
    points = last.place + last.length + count;
  }
  u32 height = (u32)c->header.span_height;
  while (c->header.tiles << height < points) ++height;
  const u64 share = (u64)block_index() * WARPS + warp();
  if (TOGETHER(count != 0 && share << height < points)) {
    find_cuts(c, count, points, share, height);
    take_share(c, share, height);
  }
  clear_counters(c);
}
