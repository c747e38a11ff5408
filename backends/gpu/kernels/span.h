// A block sums up a span: a stretch of the array that starts at a multiple of its greatest length, a power of two.
// The summary is the span's digits, which are kept in shared memory by height. A whole span has just one.

#define WARP_LEAVES (LANES * SPAN_LOADS)

// A reduce of rows or segments has a block for each, which is then one span.
FUNCTION u64 own_row(const Context* c) {
  return HAS_SEGMENTS ? block_index() : HAS_LINES ? c->header.first + block_index() : 0;
}
FUNCTION u64 row_origin(const Context* c) {
  return HAS_SEGMENTS ? c->header.first : line_origin(c, own_row(c), c->header.length);
}

// The leaves of the tree are whole groups of input items, or the totals of whole spans.
typedef struct {
  bool are_totals;
  u64 first;
  u64 count;
  u32 height;  // a leaf stands for 2^height items
} Leaves;

// Sweeps up `count` leaves, at most WARP_LEAVES. The last lane returns their total. If they are fewer, keeps their
// digits.
FUNCTION Acc total_leaves(const Context* c, Leaves leaves, u64 first, u32 count) {
  const u64 own = row_origin(c) + (first + lane()) * INPUT_GROUP;
  Acc nodes[SPAN_LOADS];
  Inputs in[SPAN_LOADS] = {{{0}}};
  UNROLL
  for (u32 v = 0; v < SPAN_LOADS; ++v) {
    const u32 leaf = v * LANES + lane();
    nodes[v] = padding();
    if (leaf < count && leaves.are_totals) nodes[v] = get_global(scratch_array(c, SCRATCH_TOTALS), (u32)first + leaf);
    if (leaf < count && !leaves.are_totals) fetch_group(c, &in[v], own + (u64)v * LANES * INPUT_GROUP);
  }
  UNROLL
  for (u32 v = 0; v < SPAN_LOADS; ++v) {
    const u32 leaf = v * LANES + lane();
    if (!leaves.are_totals && (leaf < count || !LOAD_IS_GUARDED)) {
      Acc items[INPUT_GROUP];
      UNROLL
      for (u32 k = 0; k < INPUT_GROUP; ++k) items[k] = load_item(c, &in[v], k, own + (u64)v * LANES * INPUT_GROUP + k);
      nodes[v] = sweep_items_up(c, items, INPUT_GROUP);
    }
  }
  if (HAS_EXCHANGE && !leaves.are_totals && TOGETHER(count == WARP_LEAVES))
    return total_runs(c, nodes, SPAN_LOADS, LANES);

  UNROLL
  for (u32 v = 0; v < SPAN_LOADS; ++v) nodes[v] = sweep_lanes_up(c, nodes[v], LANES);
  if (lane() == LANES - 1) sweep_items_up(c, nodes, SPAN_LOADS);
  if (count < WARP_LEAVES) {
    UNROLL
    for (u32 v = 0; v < SPAN_LOADS; ++v)
      keep_if_digit(control(c)->digits, nodes[v], v * LANES + lane() + 1, count, leaves.height);
  }
  return nodes[SPAN_LOADS - 1];
}

// Keeps the digits of the leaves, which are at most 2^span_bits. Every thread of the block calls this.
FUNCTION void sum_up(const Context* c, Leaves leaves, u32 span_bits) {
  // Each warp takes a run of its own, a round at a time, so that the loop has no barrier.
  const u32 round_bits = highest_bit(WARP_LEAVES);
  const u32 run_bits = span_bits < round_bits + highest_bit(WARPS) ? round_bits : span_bits - highest_bit(WARPS);
  const u64 run_first = (u64)warp() << run_bits;
  const u64 run_count = leaves.count <= run_first ? 0 : least(leaves.count - run_first, (u64)1 << run_bits);

  LOCAL u32* const pending = control(c)->pending + warp() * MOST_DIGITS * ACC_WORDS;  // the digits of the rounds so far
  for (u64 done = 0; TOGETHER(done < run_count); done += WARP_LEAVES) {
    Acc total = total_leaves(c, leaves, leaves.first + run_first + done, (u32)least(run_count - done, WARP_LEAVES));
    if (lane() == LANES - 1 && done + WARP_LEAVES <= run_count) {
      u32 level = 0;
      for (; (done >> (round_bits + level) & 1) != 0; ++level) total = combine(c, get_local(pending, level), total);
      set_local(pending, level, total);
    }
  }
  if (lane() == LANES - 1) {
    const bool is_whole = run_count >> run_bits != 0;
    set_local(control(c)->warp_totals, warp(), is_whole ? get_local(pending, run_bits - round_bits) : padding());
    for (u32 bit = round_bits; !is_whole && run_count >> bit != 0; ++bit) {
      if ((run_count >> bit & 1) != 0)
        set_local(control(c)->digits, leaves.height + bit, get_local(pending, bit - round_bits));
    }
  }
  sync_block();
  if (TOGETHER(warp() == 0)) {
    keep_if_digit(control(c)->digits, sweep_warps_up(c, 0), lane() + 1, (u32)(leaves.count >> run_bits),
                  leaves.height + run_bits);
  }
  sync_block();
}

// Keeps the digits of this block's span of the input.
FUNCTION void sum_up_input(const Context* c) {
  const u32 span_height = (u32)c->header.span_height;
  const u64 first = HAS_LINES ? 0 : (u64)block_index() << span_height;
  const u64 count = least(c->header.inputs - first, (u64)1 << span_height);

  const u32 loose = (u32)(count % INPUT_GROUP);
  if (loose != 0 && thread_index() == THREADS - 1) {
    Acc items[INPUT_GROUP];
    UNROLL
    for (u32 k = 0; k < INPUT_GROUP; ++k) {
      items[k] = padding();
      if (k < loose) items[k] = load_one(c, row_origin(c) + first + count - loose + k);
    }
    sweep_items_up(c, items, INPUT_GROUP);
    UNROLL
    for (u32 k = 0; k < INPUT_GROUP; ++k) keep_if_digit(control(c)->digits, items[k], k + 1, loose, 0);
  }
  const Leaves groups = {false, first / INPUT_GROUP, count / INPUT_GROUP, highest_bit(INPUT_GROUP)};
  sum_up(c, groups, span_height - groups.height);
}

// Keeps the digits of the first `count` spans together.
FUNCTION void sum_up_spans(const Context* c, u32 count) {
  const Leaves totals = {true, 0, count, (u32)c->header.span_height};
  sum_up(c, totals, count <= 1 ? 0 : highest_bit(count - 1) + 1);
}

// After sum_up_input, one thread leaves the span's digits in scratch memory. Only the last span can be short.
FUNCTION void publish_span(const Context* c) {
  const u32 span_height = (u32)c->header.span_height;
  if (block_index() < c->header.inputs >> span_height) {
    set_global(scratch_array(c, SCRATCH_TOTALS), block_index(), get_local(control(c)->digits, span_height));
    return;
  }
  for (u32 height = 0; height < span_height; ++height) {
    if ((c->header.inputs >> height & 1) != 0) {
      set_global(scratch_array(c, SCRATCH_DIGITS), height, get_local(control(c)->digits, height));
    }
  }
}

// The prefix of the first `count` items, whose digits are kept.
FUNCTION Acc prefix_of(const Context* c, u64 count) {
  Prefix prefix = first_prefix(c);
  while (count != 0) {
    const u32 height = count >> 32 != 0 ? 32 + highest_bit((u32)(count >> 32)) : highest_bit((u32)count);
    prefix = extend(c, prefix, get_local(control(c)->digits, height));
    count -= (u64)1 << height;
  }
  return prefix.value;
}

#if !IS_SINGLE_PASS
DEFINE_KERNEL(upsweep_total_spans, BLOCKS) {
  if (!keeps_span(c)) return;
  sum_up_input(c);
  if (thread_index() == 0) publish_span(c);
}
#endif
