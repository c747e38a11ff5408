// Reduces and scans lines in registers. A team of neighbouring lanes takes a span of one line, a round at a time, and
// waits for nothing else. In a round each lane takes STEPS leaves of LEAF items, and neighbours take neighbouring
// leaves.
//
// A span is a whole line, unless the lines are few or very long. Then the totals of whole spans make a level above,
// with shorter lines, which this kernel scans in place before it comes back to finish the spans from those prefixes.

#define ROUND_ITEMS (TEAM * STEPS * LEAF)
#define LEAF_GROUPS (LEAF / INPUT_GROUP)

typedef struct {
  u64 line;
  u64 number;  // among the line's spans
  u64 first;   // the index of its first item
  u32 inputs;
  u32 outputs;
  bool exists;
} Span;

FUNCTION bool is_upper_level(const Context* c) { return HAS_LEVELS && c->header.level != IS_INPUT; }
FUNCTION bool only_totals(const Context* c) { return HAS_LEVELS && c->header.only_totals != 0; }

FUNCTION volatile GLOBAL u32* in_scratch(const Context* c, u64 index) {
  return scratch_array(c, 4 * ACC_WORDS * index);
}

// Where the level above keeps what it knows of span `number` of the line.
FUNCTION volatile GLOBAL u32* above(const Context* c, u64 line, u64 number) {
  return in_scratch(c, c->header.upper + line_origin(c, line, c->header.upper_length) + number * line_stride(c));
}

FUNCTION u32 share_of_span(const Context* c, u64 count, u64 number) {
  return (u32)(HAS_LEVELS ? least(count - (number << c->header.span_height), (u64)1 << c->header.span_height) : count);
}

// Spans are numbered in the order of memory.
FUNCTION Span span_of(const Context* c, u64 ordinal) {
  Span span = {ordinal, 0, 0, 0, 0, false};
  if (HAS_LEVELS) {
    const u64 band = ordinal / line_stride(c);
    span.line = ordinal - (band - band / c->header.pieces) * line_stride(c);
    span.number = c->header.first_span + band % c->header.pieces;
  }
  span.first = line_origin(c, span.line, c->header.length) + (span.number << c->header.span_height) * line_stride(c);
  span.exists = span.line < c->header.lines;
  if (span.exists) {
    span.inputs = share_of_span(c, c->header.inputs, span.number);
    if (!IS_REDUCE) span.outputs = share_of_span(c, c->header.outputs, span.number);
  }
  return span;
}

// Where in the span a lane's leaf starts, after `done` items.
FUNCTION u32 leaf_at(u32 done, u32 step) { return done + (step * TEAM + lane() % TEAM) * LEAF; }

// The index of its item `k`, summed so that the addresses differ by constants.
FUNCTION u64 index_of(const Context* c, Span span, u32 done, u32 step, u32 k) {
  return span.first + leaf_at(done, 0) * line_stride(c) + (step * TEAM * LEAF + k) * line_stride(c);
}

// From the start of a lane's group `g` to that of its next. Down a column, a compiler would multiply afresh for each.
FUNCTION u64 next_group(const Context* c, u64 index, u32 g) {
  const u32 items = INPUT_GROUP + ((g + 1) % LEAF_GROUPS == 0 ? (TEAM - 1) * LEAF : 0);
  return IS_COLUMNS ? AS_BASE(index + items * line_stride(c)) : index + items;
}

// With `is_whole`, the span has all of the round, if it exists.
FUNCTION void fetch_round(const Context* c, Span span, u32 done, bool is_whole, Inputs* in) {
  u64 index = index_of(c, span, done, 0, 0);
  UNROLL
  for (u32 g = 0; g < STEPS * LEAF_GROUPS; index = next_group(c, index, g++)) {
    const u32 k = g % LEAF_GROUPS * INPUT_GROUP;
    const Inputs nothing = {{0}};
    in[g] = nothing;
    const bool exists = is_whole ? span.exists : leaf_at(done, g / LEAF_GROUPS) + k < span.inputs;
    if (exists && !is_upper_level(c)) fetch_group(c, &in[g], index);
  }
}

// A lane's part of a round's tree.
typedef struct {
  Acc items[STEPS * LEAF];
  Acc nodes[STEPS];  // its own, in each step's tree across the team
  Acc steps[STEPS];  // the tree across the steps, of which each lane has a copy
} Round;

FUNCTION void load_round(const Context* c, Span span, u32 done, const Inputs* in, Round* round) {
  if (is_upper_level(c)) {
    UNROLL
    for (u32 i = 0; i < STEPS * LEAF; ++i) {
      round->items[i] = padding();
      if (leaf_at(done, i / LEAF) + i % LEAF < span.inputs) {
        round->items[i] = get_global(in_scratch(c, c->header.level + index_of(c, span, done, i / LEAF, i % LEAF)), 0);
      }
    }
    return;
  }
  UNROLL
  for (u32 i = 0; i < STEPS * LEAF; ++i) round->items[i] = padding();
  UNROLL
  for (u32 step = 0; step < STEPS; ++step) {
    if (HAS_HEAVY_LOAD && leaf_at(done, step) >= span.inputs) break;
    UNROLL
    for (u32 k = 0, i = step * LEAF; k < LEAF; ++k, ++i) {
      if (leaf_at(done, step) + k < span.inputs || !LOAD_IS_GUARDED)
        round->items[i] = load_item(c, &in[i / INPUT_GROUP], i % INPUT_GROUP, index_of(c, span, done, step, k));
    }
  }
}

// Every lane returns the round's total.
FUNCTION Acc sweep_round_up(const Context* c, Round* round) {
  UNROLL
  for (u32 step = 0; step < STEPS; ++step) {
    round->nodes[step] = sweep_lanes_up(c, sweep_items_up(c, round->items + step * LEAF, LEAF), TEAM);
    round->steps[step] = TEAM == 1 ? round->nodes[step] : from_lane(c, round->nodes[step], lane() | (TEAM - 1));
  }
  return sweep_items_up(c, round->steps, STEPS);
}

// Turns the items into the prefixes after them or, in the input of an exclusive scan, before them.
FUNCTION void sweep_round_down(const Context* c, Bounds bounds, Round* round) {
  sweep_items_down(c, round->steps, STEPS, bounds.before);
  round->steps[STEPS - 1] = bounds.after;
  UNROLL
  for (u32 step = 0; step < STEPS; ++step) {
    Acc* const leaf = round->items + step * LEAF;
    bounds.after = round->steps[step];
    const Bounds own = sweep_lanes_down(c, round->nodes[step], TEAM, bounds);
    sweep_items_down(c, leaf, LEAF, own.before);
    leaf[LEAF - 1] = own.after;
    if (!IS_INCLUSIVE && !IS_REDUCE && !is_upper_level(c)) {
      UNROLL
      for (u32 k = LEAF - 1; k > 0; --k) leaf[k] = leaf[k - 1];
      leaf[0] = own.before.value;
    }
    bounds.before.value = bounds.after;
    bounds.before.exists = true;
  }
}

FUNCTION void store_round(const Context* c, Span span, u32 done, const Round* round) {
  if (is_upper_level(c)) {
    UNROLL
    for (u32 i = 0; i < STEPS * LEAF; ++i) {
      if (leaf_at(done, i / LEAF) + i % LEAF < span.outputs) {
        set_global(in_scratch(c, c->header.level + index_of(c, span, done, i / LEAF, i % LEAF)), 0, round->items[i]);
      }
    }
    return;
  }
  u64 index = index_of(c, span, done, 0, 0);
  UNROLL
  for (u32 step = 0; step < STEPS; index = next_group(c, index, step++)) {  // a scan's leaf is one group
    if (leaf_at(done, step) < span.outputs) {
      Outputs out = {{0}};
      UNROLL
      for (u32 k = 0; k < LEAF; ++k) store_item(c, &out, k, index + k, round->items[step * LEAF + k]);
      flush_group(c, &out, index);
    }
  }
}

// Item `at` of the round, in the lane that has it. It halves the candidates, as indexing would put them in memory.
FUNCTION Acc pick(Round* round, u32 at) {
  const u32 wanted = at / (TEAM * LEAF) * LEAF + at % LEAF;
  UNROLL
  for (u32 end = 2; end <= STEPS * LEAF; end += 2) {
    UNROLL
    for (u32 level = 0; level < 5; ++level) {
      if (end % (2U << level) != 0) continue;
      const Acc right = round->items[end - (1U << level)];
      if ((wanted >> level & 1) != 0) round->items[end - (2U << level)] = right;
    }
  }
  return round->items[0];
}

// Each thread keeps the digits of its span's rounds so far. In an array of its own they would be written out to device
// memory, and even so few writes slow a reduce by a tenth.
FUNCTION u32 own_digit(u32 height) { return height * THREADS + thread_index(); }

// Adds a round, and returns the largest block that it completes.
FUNCTION Acc add_round(const Context* c, u32 rounds, Acc total) {
  u32 height = 0;
  for (; (rounds >> height & 1) != 0; ++height)
    total = combine(c, get_local(control(c)->digits, own_digit(height)), total);
  set_local(control(c)->digits, own_digit(height), total);
  return total;
}

FUNCTION Acc fold_rounds(const Context* c, u32 rounds, Prefix prefix) {
  for (; rounds != 0; rounds ^= 1U << highest_bit(rounds)) {
    prefix = extend(c, prefix, get_local(control(c)->digits, own_digit(highest_bit(rounds))));
  }
  return prefix.value;
}

// A reduce's result for a line. In an upper level that is the prefix of its last item, where a scan would leave it.
FUNCTION void store_result(const Context* c, Span span, Acc result) {
  if (only_totals(c)) {
    set_global(above(c, span.line, span.number), 0, result);
  } else if (is_upper_level(c)) {
    const u64 last = line_origin(c, span.line, c->header.length) + (c->header.length - 1) * line_stride(c);
    set_global(in_scratch(c, c->header.level + last), 0, result);
  } else {
    store_one(c, span.line, result);
  }
}

// Unless it WALKS, the span has been fetched. All teams make the same exchanges, so they all go as far as the longest
// span.
FUNCTION void take_span(const Context* c, Span span, Inputs* in) {
  const u32 longest = share_of_span(c, IS_REDUCE ? c->header.inputs : c->header.outputs, c->header.first_span);
  const bool has_upper = HAS_LEVELS && span.exists && !only_totals(c);
  Prefix start = first_prefix(c);
  if (has_upper && span.number != 0) {
    start.value = get_global(above(c, span.line, span.number - 1), 0);
    start.exists = true;
  }
  Bounds bounds = {start, start.value};
  u32 done = 0;
  if (WALKS && (IS_REDUCE || only_totals(c))) {
    // Of whole rounds, only totals are wanted. Apart from the rest, they need far fewer registers.
    Span whole = span;
    whole.inputs = span.exists ? 0xFFFFFFFFU : 0;
    for (; done + ROUND_ITEMS <= longest; done += ROUND_ITEMS) {
      Round round;
      fetch_round(c, whole, done, true, in);
      load_round(c, whole, done, in, &round);
      bounds.after = add_round(c, done / ROUND_ITEMS, sweep_round_up(c, &round));
    }
    if (done != 0 && !only_totals(c)) {
      bounds.before.value = bounds.after = fold_rounds(c, done / ROUND_ITEMS, start);
      bounds.before.exists = true;
    }
  }
  for (; done < longest; done += ROUND_ITEMS) {
    Round round;
    if (WALKS) fetch_round(c, span, done, false, in);
    load_round(c, span, done, in, &round);
    const Acc total = sweep_round_up(c, &round);
    if (!WALKS) {
      bounds.after = extend(c, start, total).value;
    } else if (!IS_REDUCE) {
      add_round(c, done / ROUND_ITEMS, total);
      bounds.after = fold_rounds(c, done / ROUND_ITEMS + 1, start);
      if (has_upper && done + ROUND_ITEMS == longest && span.number < c->header.upper_length) {
        bounds.after = get_global(above(c, span.line, span.number), 0);
      }
    }
    if (!IS_REDUCE || longest - done < ROUND_ITEMS) {
      sweep_round_down(c, bounds, &round);
      if (IS_REDUCE) bounds.after = pick(&round, longest - done - 1);
      if (!IS_REDUCE) store_round(c, span, done, &round);
    }
    if (!WALKS || IS_REDUCE) break;
    bounds.before.value = bounds.after;
    bounds.before.exists = true;
  }
  const bool has_last_item = lane() % TEAM == (longest - 1) / LEAF % TEAM;
  if ((IS_REDUCE || only_totals(c)) && span.exists && has_last_item) store_result(c, span, bounds.after);
}

DEFINE_KERNEL(upsweep_teams, BLOCKS) {
  const u64 first = (c->header.first + block_index()) * (THREADS / TEAM * TEAM_LINES) + thread_index() / TEAM;
  Span spans[TEAM_LINES];
  Inputs in[TEAM_LINES][STEPS * LEAF_GROUPS];
  UNROLL
  for (u32 l = 0; l < TEAM_LINES; ++l) {
    spans[l] = span_of(c, first + l * (THREADS / TEAM));
    if (!WALKS) fetch_round(c, spans[l], 0, false, in[l]);
  }
  UNROLL
  for (u32 l = 0; l < TEAM_LINES; ++l) take_span(c, spans[l], in[l]);
}
