// Moves a panel between device memory and its slots. Neighbouring threads take neighbours in device memory, whatever
// the lines' shape. With IS_BANDED a panel has only some of a matrix's columns, and otherwise it has no gaps there.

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
  Route route = {thread_index(), THREADS,
                 IS_COLUMNS ? count * panel_width(c) : count + (panel.lines - 1) * panel_length(c),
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
