// Reduces and scans ragged segments, each by its own tree. A warp takes one share of the work. Shares are measured in
// items and segments together, so that they are even whatever the lengths: item p of segment s is at the point
// place + s + p. A share owns what starts among its points.
//
// A segment that is as long as a share is cut into pieces of that length, and a tail. At most one piece starts in each
// share, which so has room for one total. Those of a segment lie side by side, and are walked as a segment themselves.

typedef struct {
  u64 segment;
  u64 position;  // 0, or the end of a piece
  Segment bounds;
} Cut;

// The first cuts that are not before this share, and not before the next. Whatever the offsets are, all shares find the
// same, so every segment is some share's.
FUNCTION void find_cuts(const Context* c, u64 count, u64 points, u64 share, u32 height, Cut* cuts) {
  u64 lows[2] = {0, 0};
  for (u64 step = count; TOGETHER(step > 1);) {
    step = (step + LANES) / (LANES + 1);
    bool is_beyond[2];
    UNROLL
    for (u32 side = 0; side < 2; ++side) {
      const u64 probe = lows[side] + (lane() + 1) * step;
      is_beyond[side] = probe >= count || segment_at(c, probe).place + probe > (share + side) << height;
    }
    UNROLL
    for (u32 side = 0; side < 2; ++side) lows[side] += first_lane(c, is_beyond[side]) * step;
  }
  UNROLL
  for (u32 side = 0; side < 2; ++side) {
    const u64 point = (share + side) << height;
    Cut cut = {lows[side], 0, segment_at(c, lows[side])};
    const u64 start = cut.bounds.place + cut.segment;
    if (start < point) cut.position = (((point - start - 1) >> height) + 1) << height;
    if (cut.position > cut.bounds.length || point >= points) {
      cut.segment = point >= points ? count : cut.segment + 1;
      cut.position = 0;
      cut.bounds.first += cut.bounds.length;
    }
    cuts[side] = cut;
  }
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

FUNCTION void take_share(const Context* c, u64 count, u64 points, u64 share, u32 height) {
  Cut cuts[2];
  find_cuts(c, count, points, share, height, cuts);
  const u64 share_items = (u64)1 << height;
  u32 jobs = (u32)c->header.jobs;
  if (cuts[1].position == 0) jobs &= JOB_SEGMENTS | JOB_TAIL;
  // Where one launch does it all, the tail is left to the warp that has its prefix.
  const bool is_one_launch = IS_REDUCE && IS_SINGLE_PASS;
  if (is_one_launch || cuts[0].position == 0 || cuts[0].segment == cuts[1].segment) jobs &= ~JOB_TAIL;

  // One loop, so that the kernel has one copy of the walk.
  ROLLED
  while (TOGETHER(jobs != 0)) {
    const u32 job = jobs & (0 - jobs);
    jobs ^= job;
    const bool is_at_start = job == JOB_TAIL && !is_one_launch;
    const Cut cut = is_at_start ? cuts[0] : cuts[1];
    const u64 first_share = share + (is_at_start ? 0 : 1) - (cut.position >> height);
    const u64 pieces = cut.bounds.length >> height;
    const u64 done = job == JOB_TAIL ? pieces : (cut.position >> height) - 1;
    const u64 first = cut.bounds.first + (done << height);
    Walk walk = {{false, job != JOB_TOTAL, first},
                 cut.segment,
                 cut.segment + 1,
                 first + share_items,
                 true,
                 first_prefix(c),
                 false,
                 padding()};

    if (job == JOB_SEGMENTS) {
      const bool has_tail = cuts[0].position != 0;
      walk.window.origin = cuts[0].bounds.first + (has_tail ? cuts[0].bounds.length : 0);
      walk.next = cuts[0].segment + (has_tail ? 1 : 0);
      walk.end = cut.segment;
      walk.limit = cut.bounds.first;
      walk.is_lone = false;
    } else if (job == JOB_PREFIXES) {
      if (!TOGETHER(takes_prefixes(c, first_share, share, pieces))) continue;
      walk.window.are_totals = true;
      walk.window.origin = first_share;
      walk.limit = first_share + pieces;
      if (is_one_launch) jobs |= JOB_TAIL;
    } else if (job != JOB_TOTAL) {
      if (done != 0) walk.start.value = get_global(piece_total(c, first_share + done - 1), 0), walk.start.exists = true;
      if (job == JOB_TAIL) walk.limit = cut.bounds.first + cut.bounds.length;
      walk.has_last = IS_INCLUSIVE && job == JOB_PIECE;
      if (walk.has_last) walk.last = get_global(piece_total(c, share), 0);
    }
    take_walk(c, &walk, share_items);
    if (job == JOB_TOTAL && lane() == 0)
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
  if (warp() != 0) return;
  const u32 earlier = lane() == 0 && block_count() != 1 ? count_in(finished) : 0;
  sync_lanes();
  if (word_from(c, earlier, 0) != block_count() - 1) return;
  if (lane() == 0) *finished = 0;
  for (u32 share = lane(); share < (u32)c->header.tiles; share += LANES) piece_counters(c)[share] = 0;
#endif
}

DEFINE_KERNEL(upsweep_segments, BLOCKS) {
  const u64 count = segment_count(c);
  u64 points = c->header.inputs + count;
  if (HAS_RANGES) {
    const Segment last = segment_at(c, count - 1);
    points = last.place + last.length + count;
  }
  u32 height = (u32)c->header.span_height;
  while (c->header.tiles << height < points) ++height;
  const u64 share = (u64)block_index() * WARPS + warp();
  if (TOGETHER(count != 0 && share << height < points)) take_share(c, count, points, share, height);
  clear_counters(c);
}
