// Works out the totals of a row, and then maps or reduces it. A team of lanes takes a chunk in STEPS steps, in each of
// which neighbouring lanes take neighbouring leaves of LEAF items. A short row is one chunk. A longer one SHARES a
// block, whose warps take a chunk each.
//
// If it HOLDS the row, the kernel fetches it once, and is then straight code over registers. So what one pass has
// worked out, the compiler keeps for the next. Otherwise each pass walks the row, and finds it in the caches.

#define STEP_ITEMS (TEAM * LEAF)
#define CHUNK_ITEMS (STEPS * STEP_ITEMS)
#define LEAF_GROUPS (LEAF / INPUT_GROUP)
#define RUN_STEPS (STEPS < TEAM ? STEPS : TEAM)  // whose totals come to lie in neighbouring lanes
#define RUNS (STEPS / RUN_STEPS)
#define GROUPS (USED_STEPS * LEAF_GROUPS)

typedef struct {
  u64 first;   // the index of the lane's first item
  u32 count;   // of its items. It is the same for all the teams of a warp.
  i32 remain;  // of those that exist, from the lane's first on
} Chunk;

FUNCTION u32 member(void) { return lane() % TEAM; }
FUNCTION u32 row_length(const Context* c) { return (u32)c->header.length; }

FUNCTION Chunk chunk_at(const Context* c, u64 row, u32 start) {
  const u32 count = least_4(row_length(c) - least_4(row_length(c), start), CHUNK_ITEMS);
  const Chunk chunk = {row * c->header.length + (start + member() * LEAF), count,
                       row < c->header.lines ? (i32)(count - member() * LEAF) : 0};
  return chunk;
}

// Of the lane's group `g`, from its first.
FUNCTION u32 distance_of(u32 g) { return g / LEAF_GROUPS * STEP_ITEMS + g % LEAF_GROUPS * INPUT_GROUP; }
FUNCTION bool has_group(Chunk chunk, u32 g) { return (i32)distance_of(g) < chunk.remain; }

FUNCTION void fetch_chunk(const Context* c, Chunk chunk, Inputs* in) {
  UNROLL
  for (u32 g = 0; g < GROUPS; ++g) {
    const Inputs nothing = {{0}};
    in[g] = nothing;
    if (has_group(chunk, g)) fetch_group(c, &in[g], chunk.first + distance_of(g));
  }
}

// The row's digits, by height.
FUNCTION LOCAL u32* digits(const Context* c) {
  return control(c)->digits + (SHARES ? 0 : thread_index() / TEAM * ROW_DIGITS * ACC_WORDS);
}

// Keeps the digits of `count` pieces of 2^height items. Each lane of the team has `each` of those, swept up.
FUNCTION void keep_digits(const Context* c, const Acc* pieces, u32 each, u32 count, u32 height) {
  UNROLL
  for (u32 k = 0; k + 1 < each; ++k) {
    if (member() == count / each) keep_if_digit(digits(c), pieces[k], k + 1, count % each, height);
  }
  keep_if_digit(digits(c), sweep_lanes_up(c, pieces[each - 1], TEAM), member() + 1, count / each,
                height + highest_bit(each));
}

// Keeps the chunk's digits or, if it is one of the whole chunks of a shared row, its total.
FUNCTION void sum_up_chunk(const Context* c, Chunk chunk, u32 number, const Inputs* in) {
  const u32 whole_steps = chunk.count / STEP_ITEMS;
  Acc nodes[STEPS];
  Acc last[LEAF_GROUPS];  // of the step that is not whole
  UNROLL
  for (u32 step = 0; step < STEPS; ++step) {
    nodes[step] = padding();
    if (step >= USED_STEPS) continue;
    Acc groups[LEAF_GROUPS];
    UNROLL
    for (u32 g = step * LEAF_GROUPS; g < (step + 1) * LEAF_GROUPS; ++g) {
      Acc items[INPUT_GROUP];
      UNROLL
      for (u32 k = 0; k < INPUT_GROUP; ++k) {
        items[k] = padding();
        if (!LOAD_IS_GUARDED || has_group(chunk, g))
          items[k] = load_item(c, &in[g], k, chunk.first + distance_of(g) + k);
      }
      groups[g % LEAF_GROUPS] = sweep_items_up(c, items, INPUT_GROUP);
    }
    nodes[step] = sweep_items_up(c, groups, LEAF_GROUPS);
    UNROLL
    for (u32 g = 0; g < LEAF_GROUPS; ++g)
      last[g] = step == 0 ? groups[g] : either(step == whole_steps, groups[g], last[g]);
  }
  if (TOGETHER(chunk.count % STEP_ITEMS != 0))
    keep_digits(c, last, LEAF_GROUPS, chunk.count % STEP_ITEMS / INPUT_GROUP, highest_bit(INPUT_GROUP));

  Acc runs[RUNS];  // the lane's node in each
  UNROLL
  for (u32 r = 0; r < RUNS; ++r)
    runs[r] = r * RUN_STEPS < USED_STEPS ? total_runs(c, nodes + r * RUN_STEPS, RUN_STEPS, TEAM) : padding();
  if (member() == RUN_STEPS - 1) sweep_items_up(c, runs, RUNS);
  if (SHARES && whole_steps == STEPS) {
    if (member() == RUN_STEPS - 1) set_local(control(c)->pending, number, runs[RUNS - 1]);
    return;
  }
  UNROLL
  for (u32 r = 0; r * RUN_STEPS < USED_STEPS; ++r) {
    if (member() < RUN_STEPS)
      keep_if_digit(digits(c), runs[r], r * RUN_STEPS + member() + 1, whole_steps, highest_bit(STEP_ITEMS));
  }
}

// Such a pass starts from an identity, and needs no tree.
FUNCTION bool takes_any_order(const Context* c) { return (PASSES_IN_ANY_ORDER >> c->pass & 1) != 0; }

FUNCTION Acc fold_chunk(const Context* c, Chunk chunk, const Inputs* in, Acc total) {
  UNROLL
  for (u32 i = 0; i < GROUPS * INPUT_GROUP; ++i) {
    const u32 g = i / INPUT_GROUP;
    if (LOAD_IS_GUARDED && !has_group(chunk, g)) break;
    const Acc item = load_item(c, &in[g], i % INPUT_GROUP, chunk.first + distance_of(g) + i % INPUT_GROUP);
    total = either(has_group(chunk, g), combine(c, total, item), total);
  }
  return total;
}

FUNCTION Acc fold_team(const Context* c, Acc total) {
  UNROLL
  for (u32 step = 1; step < TEAM; step *= 2) total = combine(c, total, from_lane(c, total, lane() ^ step));
  return total;
}

FUNCTION Acc fold_digits(const Context* c) {
  u32 rest = row_length(c);
  Acc total = seed(c);
  if ((PASSES_WITH_INIT >> c->pass & 1) == 0) {
    total = get_local(digits(c), highest_bit(rest));
    rest ^= 1U << highest_bit(rest);
  }
  ROLLED
  for (; rest != 0; rest ^= 1U << highest_bit(rest)) total = combine(c, total, get_local(digits(c), highest_bit(rest)));
  return total;
}

// From the totals of the whole chunks, of which each lane takes CHUNKS, and the digits of the last.
FUNCTION Acc total_chunks(const Context* c) {
  const u32 whole = row_length(c) / CHUNK_ITEMS;
  Acc totals[CHUNKS];
  UNROLL
  for (u32 k = 0; k < CHUNKS; ++k) {
    totals[k] = padding();
    if (lane() * CHUNKS + k < whole) totals[k] = get_local(control(c)->pending, lane() * CHUNKS + k);
  }
  sweep_items_up(c, totals, CHUNKS);
  keep_digits(c, totals, CHUNKS, whole, highest_bit(CHUNK_ITEMS));
  sync_lanes();
  return fold_digits(c);
}

#if MAPS_ITEMS
FUNCTION void store_chunk(const Context* c, Chunk chunk, Inputs* in) {
  UNROLL
  for (u32 g = 0; g < GROUPS; ++g) {
    if (!has_group(chunk, g)) break;  // so that what the first group works out from the totals serves the rest
    fetch_apart(c, &in[g], chunk.first + distance_of(g));
    Outputs out = {{0}};
    UNROLL
    for (u32 k = 0; k < INPUT_GROUP; ++k) store_item(c, &out, k, chunk.first + distance_of(g) + k, &in[g]);
    flush_group(c, &out, chunk.first + distance_of(g));
  }
}
#endif

// Gives the lane's total so far, in a pass that takes any order.
FUNCTION Acc take_chunk(const Context* c, u32 walk, Chunk chunk, u32 number, Inputs* in, Acc total) {
  if (!HOLDS) fetch_chunk(c, chunk, in);
#if MAPS_ITEMS
  if (walk == PASSES) store_chunk(c, chunk, in);
#endif
  if (walk < PASSES && takes_any_order(c)) return fold_chunk(c, chunk, in, total);
  if (walk < PASSES) sum_up_chunk(c, chunk, number, in);
  return total;
}

// Each walk goes the other way from the one before, and so starts with what is surest to be in the caches. Whole chunks
// need no tests.
FUNCTION Acc take_chunks(const Context* c, u32 walk, u64 row, Inputs* in) {
  Acc total = seed(c);
  if (HOLDS) return take_chunk(c, walk, chunk_at(c, row, SHARES ? warp() * CHUNK_ITEMS : 0), warp(), in, total);
  const u32 whole = row_length(c) / CHUNK_ITEMS;
  if (WARPS == 1 || TOGETHER(warp() == WARPS - 1))
    total = take_chunk(c, walk, chunk_at(c, row, whole * CHUNK_ITEMS), whole, in, total);
  ROLLED
  for (u32 turn = warp(); TOGETHER(turn < whole); turn += WARPS) {
    const u32 number = walk % 2 == 0 ? turn : whole - 1 - turn;
    const Chunk chunk = {chunk_at(c, row, number * CHUNK_ITEMS).first, CHUNK_ITEMS, CHUNK_ITEMS};
    total = take_chunk(c, walk, chunk, number, in, total);
  }
  return total;
}

FUNCTION bool leads(const Context* c, u64 row) {
  return (SHARES ? thread_index() : member()) == 0 && row < c->header.lines;
}

FUNCTION void make_pass(const Context* c, u32 pass, u64 row, Inputs* in) {
  ((Context*)c)->pass = pass;
  Acc total = take_chunks(c, pass, row, in);
  if (takes_any_order(c)) total = fold_team(c, total);
#if SHARES
  if (takes_any_order(c) && lane() == 0) set_local(control(c)->pending, warp(), total);
  sync_block();
  if (WARPS == 1 || TOGETHER(warp() == 0)) {
    if (takes_any_order(c)) total = fold_team(c, lane() < WARPS ? get_local(control(c)->pending, lane()) : seed(c));
    if (!takes_any_order(c)) total = total_chunks(c);
    if (lane() == 0) set_local(control(c)->totals, 0, total);
  }
  sync_block();
  total = get_local(control(c)->totals, 0);
#else
  if (!takes_any_order(c)) {
    sync_lanes();
    total = fold_digits(c);
    sync_lanes();
  }
#endif
  if (pass < TOTALS || leads(c, row)) store_total(c, row, total);
}

#define MAKE_PASS(p) make_pass(c, p, row, in);

DEFINE_KERNEL(upsweep_rows, BLOCKS) {
  const u64 block = c->header.first + block_index();
  const u64 row = SHARES ? block : block * (THREADS / TEAM) + thread_index() / TEAM;
  Inputs in[GROUPS];
  if (HOLDS) fetch_chunk(c, chunk_at(c, row, SHARES ? warp() * CHUNK_ITEMS : 0), in);
  EACH_PASS(MAKE_PASS)
#if MAPS_ITEMS
  take_chunks(c, PASSES, row, in);
#elif MAPS_ROWS
  if (leads(c, row)) store_one(c, row);
#endif
}
