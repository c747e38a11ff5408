// A panel is a stretch of some neighbouring lines, which a block keeps in shared memory. Neighbouring threads move
// neighbours in device memory, whatever the lines' shape. In shared memory each line lies end to end, and a gap after
// each chunk of it holds that chunk's node of the tree.

typedef struct {
  u64 first;   // the index of its first item
  u32 lines;   // that exist, of `header.share`
  u32 inputs;  // of each
  u32 outputs;
  u32 piece;  // which stretch of the lines it is
  u32 number;
} Panel;

FUNCTION u32 panel_width(const Context* c) { return HAS_LINES ? (u32)c->header.share : 1; }
FUNCTION u32 panel_length(const Context* c) { return (u32)c->header.capacity; }
FUNCTION u32 panel_chunks(const Context* c) { return (panel_length(c) + CHUNK - 1) / CHUNK; }

// For numbers and divisors below 2^16. The reciprocal is 2^31 over the divisor, rounded up.
FUNCTION u32 quotient(u32 number, u32 reciprocal) { return (u32)((u64)(2 * number) * reciprocal >> 32); }

// One of several things in each line, numbered so that neighbouring threads meet different banks.
typedef struct {
  u32 line;
  u32 number;
} Job;

FUNCTION Job job_of(const Context* c, u32 ordinal) {
  const u32 number = HAS_LINES ? quotient(ordinal, (u32)c->header.reciprocals) : ordinal;
  const Job job = {ordinal - number * panel_width(c), number};
  return job;
}

// Panels are numbered across the lines first, so a panel's elders are further behind it the more lines there are.
FUNCTION Panel panel_of(const Context* c, u32 number) {
  const u32 piece = HAS_LINES ? number / (u32)c->header.bands : number;
  const u32 band = HAS_LINES ? number - piece * (u32)c->header.bands : 0;
  const u32 plane = IS_COLUMNS ? band / (u32)c->header.line_blocks : 0;
  const u64 position = (u64)piece * panel_length(c);
  const u64 across = IS_COLUMNS ? c->header.stride : c->header.lines;
  const u64 line = (u64)(band - plane * (u32)c->header.line_blocks) * panel_width(c);
  const u64 origin = IS_COLUMNS ? plane * across * c->header.length + line : line * c->header.length;
  const Panel panel = {origin + position * line_stride(c),
                       HAS_LINES ? (u32)least(across - line, panel_width(c)) : 1,
                       (u32)least(c->header.inputs - position, panel_length(c)),
                       (u32)least(c->header.outputs - position, panel_length(c)),
                       piece,
                       number};
  return panel;
}

// Each word of the accumulator has a plane of its own, so that the banks are met in the same way for any size.
FUNCTION LOCAL u32* plane(const Context* c, u32 w) { return (LOCAL u32*)(c->arena + CONTROL_BYTES) + w * PLANE_WORDS; }

FUNCTION Acc get_slot(const Context* c, u32 slot) {
  u32 words[ACC_WORDS];
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) words[w] = plane(c, w)[slot];
  return unpack(words);
}

FUNCTION void set_slot(const Context* c, u32 slot, Acc value) {
  u32 words[ACC_WORDS] = {0};
  pack(words, value);
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) plane(c, w)[slot] = words[w];
}

// From one item of a line to the next.
FUNCTION u32 slot_step(const Context* c) { return IS_COLUMNS ? panel_width(c) : 1; }

// Of the node that ends with `chunks` chunks of a line. That of none is the prefix before the panel. With SKEW, a few
// more gaps spread each level's nodes over the banks.
FUNCTION u32 node_slot(const Context* c, u32 line, u32 chunks) {
  if (IS_COLUMNS) return chunks * (CHUNK + 1) * panel_width(c) + line;
  return (HAS_LINES ? line * (u32)c->header.pitch : 0) + chunks * (CHUNK + 1) + SKEW * chunks / 32;
}

FUNCTION u32 item_slot(const Context* c, Job chunk, u32 k) {
  return node_slot(c, chunk.line, chunk.number) + (k + 1) * slot_step(c);
}

// The items that a thread moves, one a round, by their places in the panel. Those are in the order of device memory.
typedef struct {
  u32 first;
  u32 step;
  u32 end;
  u64 index;  // of the first
  u64 index_step;
} Route;

// For `count` items of each line.
FUNCTION Route route_of(const Context* c, Panel panel, u32 count) {
  Route route = {thread_index(), THREADS, IS_COLUMNS ? count * panel_width(c) : count + (panel.lines - 1) * panel_length(c),
                 panel.first + thread_index(), THREADS};
  if (IS_BANDED) {
    const Job job = job_of(c, thread_index());
    const u32 rows = job_of(c, THREADS).number;
    route.step = rows * panel_width(c);
    if (job.line >= panel.lines || job.number >= rows) route.end = 0;
    route.index = panel.first + job.line + job.number * c->header.stride;
    route.index_step = rows * c->header.stride;
  }
  return route;
}

FUNCTION bool reaches(Route route, u32 round) { return route.first + round * route.step < route.end; }
FUNCTION u64 index_of(Route route, u32 round) { return route.index + round * route.index_step; }

FUNCTION void advance(Route* route, u32 rounds) {
  route->first += rounds * route->step;
  route->index += rounds * route->index_step;
}

// The row of a place, or its chunk where the lines are columns.
FUNCTION u32 run_of(const Context* c, u32 place) { return quotient(place, (u32)(c->header.reciprocals >> 32)); }

FUNCTION u32 slot_of(const Context* c, Route route, u32 round) {
  const u32 first = route.first;
  if (!HAS_LINES && THREADS % (CHUNK * (SKEW ? 32 : 1)) == 0)
    return node_slot(c, 0, first / CHUNK) + 1 + first % CHUNK + node_slot(c, 0, round * THREADS / CHUNK);
  const u32 place = first + round * route.step;
  if (IS_COLUMNS) return place + (run_of(c, place) + 1) * panel_width(c);
  const u32 line = HAS_LINES ? run_of(c, place) : 0;
  const u32 at = place - line * panel_length(c);
  return node_slot(c, line, 0) + 1 + at + at / CHUNK + SKEW * at / (32 * CHUNK);
}

// An exclusive scan must not report a fault in a row's last item.
FUNCTION bool is_wanted(const Context* c, Panel panel, u32 place) {
  return !HAS_LINES || IS_COLUMNS || IS_INCLUSIVE || !LOAD_IS_GUARDED ||
         place - run_of(c, place) * panel_length(c) < panel.inputs;
}

FUNCTION void keep_item(const Context* c, Panel panel, Route route, u32 round, const Inputs* in) {
  if (is_wanted(c, panel, route.first + round * route.step))
    set_slot(c, slot_of(c, route, round), load_item(c, in, 0, index_of(route, round)));
}

#define LAST_LOADS ((LOADS + 1) / 2)

FUNCTION void load_panel(const Context* c, Panel panel) {
  Route route = route_of(c, panel, panel.inputs);
  ROLLED
  for (; LOADS > 1 && reaches(route, LOADS - 1); advance(&route, LOADS)) {
    Inputs in[LOADS] = {{{0}}};
    UNROLL
    for (u32 k = 0; k < LOADS; ++k) fetch_group(c, &in[k], index_of(route, k));
    UNROLL
    for (u32 k = 0; k < LOADS; ++k) keep_item(c, panel, route, k, &in[k]);
  }
  ROLLED
  for (; reaches(route, 0); advance(&route, LAST_LOADS)) {
    Inputs in[LAST_LOADS] = {{{0}}};
    UNROLL
    for (u32 k = 0; k < LAST_LOADS; ++k) {
      if (reaches(route, k)) fetch_group(c, &in[k], index_of(route, k));
    }
    UNROLL
    for (u32 k = 0; k < LAST_LOADS; ++k) {
      if (reaches(route, k)) keep_item(c, panel, route, k, &in[k]);
    }
  }
}

#ifdef WIDE_OUTPUT

#define PASTED(a, b) a##b
#define JOINED(a, b) PASTED(a, b)

// Whole items from neighbouring lanes would each fill only part of a sector. So their words go back to the slots, and
// neighbouring lanes then store neighbouring words.
FUNCTION void store_panel(const Context* c, Panel panel) {
  const Route own = route_of(c, panel, panel.outputs);
  GLOBAL u32* const words = (GLOBAL u32*)c->JOINED(buffer, WIDE_OUTPUT) + (own.index - lane()) * WIDE_WORDS + lane();
  ROLLED
  for (u32 round = 0; round * THREADS < own.end; ++round) {
    if (reaches(own, round)) {
      Outputs out = {{0}};
      store_item(c, &out, 0, index_of(own, round), get_slot(c, slot_of(c, own, round)));
      UNROLL
      for (u32 w = 0; w < WIDE_WORDS; ++w) plane(c, w)[slot_of(c, own, round)] = out.JOINED(s, WIDE_OUTPUT)[w];
    }
    sync_lanes();
    UNROLL
    for (u32 w = 0; w < WIDE_WORDS; ++w) {
      const u32 word = w * LANES + lane();
      Route other = own;
      other.first += word / WIDE_WORDS - lane();
      if (reaches(other, round))
        words[round * THREADS * WIDE_WORDS + w * LANES] = plane(c, word % WIDE_WORDS)[slot_of(c, other, round)];
    }
  }
}

#else

FUNCTION void store_result(const Context* c, u64 index, Acc result) {
  Outputs out = {{0}};
  store_item(c, &out, 0, index, result);
  flush_group(c, &out, index);
}

FUNCTION void store_panel(const Context* c, Panel panel) {
  Route route = route_of(c, panel, panel.outputs);
  ROLLED
  for (; STORES > 1 && reaches(route, STORES - 1); advance(&route, STORES)) {
    Acc results[STORES];
    UNROLL
    for (u32 k = 0; k < STORES; ++k) results[k] = get_slot(c, slot_of(c, route, k));
    UNROLL
    for (u32 k = 0; k < STORES; ++k) store_result(c, index_of(route, k), results[k]);
  }
  ROLLED
  for (; reaches(route, 0); advance(&route, 1)) store_result(c, route.index, get_slot(c, slot_of(c, route, 0)));
}

#endif
