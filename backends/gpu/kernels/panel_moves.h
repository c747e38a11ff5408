// Moves a panel between device memory and its slots. Neighbouring threads take neighbouring groups of items in device
// memory, whatever the lines' shape. With IS_BANDED a panel has only some of a matrix's columns, and otherwise it has
// no gaps there. A group has several items only where they are aligned, and lie side by side in one plane.

#define GROUP INPUT_GROUP
#define GROUP_WORDS ((GROUP * ITEM_BYTES + 3) / 4)

// The groups that a thread moves, one a round, by their places in the panel. Those are in the order of device memory.
typedef struct {
  u32 first;
  u32 step;
  u32 end;
  u64 index;  // of the first
  u64 index_step;
} Route;

// That `count` items of each line take.
FUNCTION u32 places_for(const Context* c, Panel panel, u32 count) {
  return IS_COLUMNS ? count * slot_step(c) : count + (panel.lines - 1) * panel_length(c);
}

FUNCTION Route route_of(const Context* c, Panel panel, u32 count) {
  const u32 first = thread_index() * GROUP;
  Route route = {first, THREADS * GROUP, places_for(c, panel, count) / GROUP * GROUP, panel.first + first,
                 THREADS * GROUP};
  if (IS_BANDED) {
    const Job job = job_of(c, first);
    const u32 rows = job_of(c, THREADS * GROUP).number;
    route.step = rows * panel_width(c);
    if (job.line >= panel.lines || job.number >= rows) route.end = 0;
    route.index = panel.first + job.line + job.number * c->header.stride;
    route.index_step = rows * c->header.stride;
  }
  return route;
}

// The items that the last group would leave. Their route has one round.
FUNCTION Route rest_of(const Context* c, Panel panel, u32 count) {
  const u32 end = places_for(c, panel, count);
  const u32 first = end / GROUP * GROUP + thread_index();
  const Route route = {first, 0, GROUP == 1 || IS_BANDED ? 0 : end, panel.first + first, 0};
  return route;
}

FUNCTION bool reaches(Route route, u32 round) { return route.first + round * route.step < route.end; }
FUNCTION u64 index_of(Route route, u32 round) { return route.index + round * route.index_step; }

FUNCTION u64 next_index(Route route, u64 index) {
  return IS_BANDED ? AS_BASE(index + route.index_step) : index + route.index_step;
}

FUNCTION void advance(Route* route, u32 rounds) {
  route->first += rounds * route->step;
  route->index += rounds * route->index_step;
}

// The row of a place, or its chunk where the lines are columns.
FUNCTION u32 run_of(const Context* c, u32 place) { return quotient(place, (u32)(c->header.reciprocals >> 32)); }

FUNCTION u32 slot_at(const Context* c, u32 place) {
  if (IS_COLUMNS) return place + (run_of(c, place) + 1) * panel_width(c);
  const u32 line = HAS_LINES ? run_of(c, place) : 0;
  const u32 at = place - line * panel_length(c);
  return node_slot(c, line, 0) + 1 + at + at / CHUNK + (IS_SKEWED ? at / (BANKS * CHUNK) : 0);
}

FUNCTION u32 slot_of(const Context* c, Route route, u32 round) {
  if (!HAS_LINES && THREADS % (CHUNK * (IS_SKEWED ? BANKS : 1)) == 0)
    return slot_at(c, route.first) + node_slot(c, 0, round * THREADS / CHUNK);
  return slot_at(c, route.first + round * route.step);
}

// An exclusive scan must not report a fault in a row's last item.
FUNCTION bool is_wanted(const Context* c, Panel panel, u32 place) {
  return !HAS_LINES || IS_COLUMNS || IS_INCLUSIVE || !LOAD_IS_GUARDED ||
         place - run_of(c, place) * panel_length(c) < panel.inputs;
}

FUNCTION void keep_group(const Context* c, Panel panel, Route route, u32 round, const Inputs* in) {
  if (!is_wanted(c, panel, route.first + round * route.step)) return;
  u32 words[GROUP_WORDS] = {0};
  UNROLL
  for (u32 k = 0; k < GROUP; ++k) pack_item(words, k, load_item(c, in, k, index_of(route, round) + k));
  write_slots(c, slot_of(c, route, round), GROUP, UNITS, words);
}

#define LAST_LOADS ((LOADS + 1) / 2)

FUNCTION void load_panel(const Context* c, Panel panel) {
  Route route = route_of(c, panel, panel.inputs);
  ROLLED
  for (; LOADS > 1 && reaches(route, LOADS - 1); advance(&route, LOADS)) {
    Inputs in[LOADS] = {{{0}}};
    u64 index = route.index;
    UNROLL
    for (u32 k = 0; k < LOADS; ++k, index = next_index(route, index)) fetch_group(c, &in[k], index);
    UNROLL
    for (u32 k = 0; k < LOADS; ++k) keep_group(c, panel, route, k, &in[k]);
  }
  ROLLED
  for (; reaches(route, 0); advance(&route, LAST_LOADS)) {
    Inputs in[LAST_LOADS] = {{{0}}};
    u64 index = route.index;
    UNROLL
    for (u32 k = 0; k < LAST_LOADS; ++k, index = next_index(route, index)) {
      if (reaches(route, k)) fetch_group(c, &in[k], index);
    }
    UNROLL
    for (u32 k = 0; k < LAST_LOADS; ++k) {
      if (reaches(route, k)) keep_group(c, panel, route, k, &in[k]);
    }
  }
  route = rest_of(c, panel, panel.inputs);
  if (reaches(route, 0)) set_slot(c, slot_at(c, route.first), load_one(c, route.index));
}

#ifdef WIDE_OUTPUT

#define PASTED(a, b) a##b
#define JOINED(a, b) PASTED(a, b)

// Whole items from neighbouring lanes would each fill only part of a sector. So a slot gets the output's own item, and
// neighbouring lanes then store neighbouring units.
FUNCTION void set_result(const Context* c, Panel panel, Job chunk, u32 k, Acc result) {
  const u32 at = chunk.number * CHUNK + k;
  if (at >= panel.outputs) return;
  Outputs out = {{0}};
  store_item(c, &out, 0, panel.first + chunk.line * panel_length(c) + at, result);
  write_slots(c, item_slot(c, chunk, k), 1, WIDE_UNITS, out.JOINED(s, WIDE_OUTPUT));
}

FUNCTION void store_panel(const Context* c, Panel panel) {
  GLOBAL u8* const units = c->JOINED(buffer, WIDE_OUTPUT) + panel.first * (WIDE_UNITS * UNIT_BYTES);
  const u32 end = places_for(c, panel, panel.outputs) * WIDE_UNITS;
  _Pragma("unroll 4") for (u32 unit = thread_index(); unit < end; unit += THREADS) {
    u32 words[UNIT_BYTES / 4];
    read_local(words, unit_at(c, unit % WIDE_UNITS, slot_at(c, unit / WIDE_UNITS)), UNIT_BYTES);
    write_global(units + unit * UNIT_BYTES, words, UNIT_BYTES);
  }
}

#else

FUNCTION void set_result(const Context* c, Panel panel, Job chunk, u32 k, Acc result) {
  set_slot(c, item_slot(c, chunk, k), result);
}

FUNCTION void store_group(const Context* c, u64 index, const u32* words) {
  Outputs out = {{0}};
  UNROLL
  for (u32 k = 0; k < GROUP; ++k) store_item(c, &out, k, index + k, unpack_item(words, k));
  flush_group(c, &out, index);
}

FUNCTION void store_panel(const Context* c, Panel panel) {
  Route route = route_of(c, panel, panel.outputs);
  u32 words[STORES][GROUP_WORDS];
  ROLLED
  for (; STORES > 1 && reaches(route, STORES - 1); advance(&route, STORES)) {
    UNROLL
    for (u32 k = 0; k < STORES; ++k) read_slots(c, slot_of(c, route, k), GROUP, words[k]);
    UNROLL
    for (u32 k = 0; k < STORES; ++k) store_group(c, index_of(route, k), words[k]);
  }
  ROLLED
  for (; reaches(route, 0); advance(&route, 1)) {
    read_slots(c, slot_of(c, route, 0), GROUP, words[0]);
    store_group(c, route.index, words[0]);
  }
  route = rest_of(c, panel, panel.outputs);
  if (reaches(route, 0)) store_one(c, route.index, get_slot(c, slot_at(c, route.first)));
}

#endif
