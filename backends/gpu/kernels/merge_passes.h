// Merges of runs that are longer than a tile. One kernel finds which items make each tile of the result, and another
// merges them. No block waits for another.

// A tile's worth of a line, or less at its end.
typedef struct {
  u64 origin;  // the number of the line's first item
  u64 length;  // of the line
  u64 position;
} Piece;

// What a block needs to make one piece, from two runs that lie end to end.
typedef struct {
  u64 first;
  u64 first_items;  // of the first run
  u64 done;         // items of the merged order that come before the piece
  u64 split;        // how many of those are the first run's
  u32 taken;        // from the first run, for the piece
  u32 count;
  u32 moves;  // left for this line, with this one
  u32 unused;
} Job;

// Scratch memory starts with these, as zeros. Each has a word for each pass.
FUNCTION GLOBAL u32* spoilt_passes(const Context* c) { return (GLOBAL u32*)c->scratch; }
FUNCTION GLOBAL u32* job_counts(const Context* c) { return spoilt_passes(c) + MOST_PASSES; }
FUNCTION GLOBAL u32* piece_count(const Context* c) { return job_counts(c) + MOST_PASSES; }

// Then come header.tiles jobs and, for segments, as many pieces. Those list only the segments that are long enough.
FUNCTION GLOBAL Job* jobs(const Context* c) { return (GLOBAL Job*)(c->scratch + MERGE_COUNTER_BYTES); }
FUNCTION GLOBAL Piece* listed_pieces(const Context* c) { return (GLOBAL Piece*)(jobs(c) + c->header.tiles); }

FUNCTION u32 passes_for(u64 length) {
  return length <= TILE_ITEMS ? 0 : 64 - count_leading_zeros((length - 1) / TILE_ITEMS);
}

FUNCTION Piece piece_of_lines(const Context* c, u64 number) {
  const u64 line = HAS_LINES ? number / c->header.pieces : 0;
  const Piece piece = {line * c->header.length, c->header.length, (number - line * c->header.pieces) * TILE_ITEMS};
  return piece;
}

#if HAS_PASSES || IS_MERGE

#define FIRST_FINE_STEP (1U << highest_bit(TILE_ITEMS - 1))

// For the piece's start and for its end, how many of the first run's items come before it. The two searches advance
// together, by whole tiles at first, so that the first probes of all pieces fall on the same few items.
FUNCTION void find_splits(const Context* c, u32 place, Job job, u64 second_items, u64* splits) {
  splits[0] = splits[1] = 0;
  const u64 widest = (u64)TILE_ITEMS << (64 - count_leading_zeros(job.first_items / TILE_ITEMS)) >> 1;
  for (u64 step = job.first_items < TILE_ITEMS ? FIRST_FINE_STEP : widest; step != 0;
       step = step == TILE_ITEMS ? FIRST_FINE_STEP : step / 2) {
    Acc items[2][2];
    bool is_open[2];
    UNROLL
    for (u32 side = 0; side < 2; ++side) {
      const u64 done = job.done + side * job.count;
      const u64 split = splits[side] + step;
      is_open[side] = split <= least(done, job.first_items) && done - split < second_items;
      if (!is_open[side]) continue;
      items[side][0] = get_item(c, place, job.first + split - 1);
      items[side][1] = get_item(c, place, job.first + job.first_items + done - split);
    }
    UNROLL
    for (u32 side = 0; side < 2; ++side) {
      const bool goes_on = is_open[side] ? !precedes(c, key_of(c, items[side][1]), key_of(c, items[side][0]))
                                         : splits[side] + step <= least(job.done + side * job.count, job.first_items);
      splits[side] += goes_on ? step : 0;
    }
  }
}

FUNCTION void plan_job(const Context* c, u64 number) {
  const u32 pass = (u32)c->header.pass;
  const Piece piece = HAS_SEGMENTS ? listed_pieces(c)[number] : piece_of_lines(c, number);
  if (HAS_SEGMENTS && pass >= passes_for(piece.length)) return;

  const u64 run = (u64)TILE_ITEMS << pass;
  const u64 start = IS_MERGE ? 0 : (piece.position / TILE_ITEMS >> (pass + 1)) * 2 * run;
  const u64 both = IS_MERGE ? piece.length : least(piece.length - start, 2 * run);
  Job job = {0};
  job.first = piece.origin + start;
  job.first_items = IS_MERGE ? c->header.inputs : least(both, run);
  job.done = piece.position - start;
  job.count = (u32)least(both - job.done, TILE_ITEMS);
  job.moves = IS_MERGE ? 1 : passes_for(piece.length) - pass;

  u64 splits[2];
  find_splits(c, IS_MERGE ? INPUT : job.moves % 2 == 1 ? TEMPORARY : HOME, job, both - job.first_items, splits);
  job.split = splits[0];
  job.taken = (u32)(splits[1] - splits[0]);
  if (ORDER_MAY_FAIL && splits[1] - splits[0] > job.count) claim(spoilt_passes(c) + pass, 1);
  jobs(c)[HAS_SEGMENTS ? fetch_add_4(job_counts(c) + pass, 1) : number] = job;
}

// A count may leave fewer tiles, and so fewer passes, than were launched.
FUNCTION bool keeps_pass(const Context* c) {
  cut_tiles(c, TILE_ITEMS);
  return !HAS_COUNT || c->header.pass < passes_for(c->header.length);
}

// Each block has only a warp's worth of searches, to spread them over the device.
DEFINE_KERNEL(upsweep_plan_merges, 1) {
  if (!keeps_pass(c)) return;
  const u64 count = HAS_SEGMENTS ? *piece_count(c) : c->header.tiles;
  const u32 each = (u32)c->header.share;
  if (thread_index() >= each) return;
  for (u64 number = (u64)block_index() * each + thread_index(); number < count; number += (u64)block_count() * each)
    plan_job(c, number);
}

DEFINE_KERNEL(upsweep_merge, BLOCKS) {
  if (!keeps_pass(c)) return;
  const u64 count = HAS_SEGMENTS ? job_counts(c)[c->header.pass] : c->header.tiles;
  for (u64 number = block_index(); number < count; number += block_count()) {
    Job job = jobs(c)[number];
    if (ORDER_MAY_FAIL && spoilt_passes(c)[c->header.pass] != 0) {
      // Some pieces do not meet. The runs end to end are at least a permutation.
      job.split = least(job.done, job.first_items);
      job.taken = (u32)least(job.first_items - job.split, job.count);
    }
    const Ranges ranges = {job.first + job.split, job.taken,
                           job.first + job.first_items + job.done - job.split - job.taken, job.count};
    if (IS_MERGE) {
      load_tile(c, INPUT, ranges);
    } else if (job.moves % 2 == 1) {
      load_tile(c, TEMPORARY, ranges);
    } else {
      load_tile(c, HOME, ranges);
    }
    if (ORDER_MAY_FAIL && thread_index() == 0) shared(c)->is_spoilt = 0;
    sync_block();
    const Runs runs = {0, job.taken, job.count, thread_index() * CHUNK_ITEMS};
    merge_runs(c, runs);
    store_tile(c, place_before(job.moves - 1), job.first + job.done, job.count);
    sync_block();
  }
}

#endif
