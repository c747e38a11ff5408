// A panel is a stretch of some neighbouring lines, which a block keeps in shared memory. Neighbouring threads move
// neighbours in device memory, whatever the lines' shape. In shared memory each line lies end to end, and a gap after
// each chunk of it holds that chunk's node of the tree.

typedef struct {
  u64 first;   // the index of its first item
  u32 lines;   // that exist, of `header.share`
  u32 inputs;  // of each
  u32 outputs;
  u32 piece;  // which stretch of the lines it is
  u64 number;
} Panel;

FUNCTION u32 panel_width(const Context* c) { return HAS_LINES ? (u32)c->header.share : 1; }
FUNCTION u32 panel_length(const Context* c) { return (u32)c->header.capacity; }
FUNCTION u32 panel_chunks(const Context* c) { return (panel_length(c) + CHUNK - 1) / CHUNK; }

// Panels are numbered across the lines first, so a panel's elders are further behind it the more lines there are.
FUNCTION Panel panel_of(const Context* c, u64 number) {
  const u64 band = HAS_LINES ? number % c->header.bands : 0;
  const u64 piece = HAS_LINES ? number / c->header.bands : number;
  const u64 position = piece * panel_length(c);
  const u64 across = IS_COLUMNS ? c->header.stride : c->header.lines;
  const u64 bands = (across + panel_width(c) - 1) / panel_width(c);
  const u64 line = (IS_COLUMNS ? band % bands : band) * panel_width(c);
  const u64 origin = IS_COLUMNS ? band / bands * across * c->header.length + line : line * c->header.length;
  const Panel panel = {origin + position * line_stride(c),
                       HAS_LINES ? (u32)least(across - line, panel_width(c)) : 1,
                       (u32)least(c->header.inputs - position, panel_length(c)),
                       (u32)least(c->header.outputs - position, panel_length(c)),
                       (u32)piece,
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

// Of the node that ends with `chunks` chunks of a line. That of none is the prefix before the panel.
FUNCTION u32 node_slot(const Context* c, u32 line, u32 chunks) {
  return (HAS_LINES ? line * (u32)c->header.pitch : 0) + chunks * (CHUNK + 1);
}

// The items that a thread moves, one a round. Those of columns are in one line, and `step` apart in it. Rows lie end to
// end, and count as one line here.
typedef struct {
  u32 line;
  u32 first;
  u32 step;
  u32 end;
} Route;

// For `count` items of each line.
FUNCTION Route route_of(const Context* c, Panel panel, u32 count) {
  const u32 width = IS_COLUMNS ? panel_width(c) : 1;
  Route route = {thread_index() % width, thread_index() / width, THREADS / width, count};
  if (!IS_COLUMNS) route.end += (panel.lines - 1) * panel_length(c);
  if (IS_COLUMNS && (route.line >= panel.lines || route.first >= route.step)) route.end = 0;
  return route;
}

FUNCTION u32 rounds_of(Route route) {
  return route.first < route.end ? (route.end - route.first - 1) / route.step + 1 : 0;
}

FUNCTION u64 index_of(const Context* c, Panel panel, Route route, u32 at) {
  return AS_BASE(panel.first + route.line) + (u64)at * (u32)line_stride(c);
}

FUNCTION u32 row_of(const Context* c, u32 at) { return (u32)((u64)at * (u32)c->header.reciprocal >> 32); }

FUNCTION u32 slot_of(const Context* c, Route route, u32 at) {
  const u32 line = HAS_LINES && !IS_COLUMNS ? row_of(c, at) : route.line;
  if (!IS_COLUMNS) at -= line * panel_length(c);
  return node_slot(c, line, 0) + 1 + at + at / CHUNK;
}

// An exclusive scan must not report a fault in a row's last item.
FUNCTION bool is_wanted(const Context* c, Panel panel, u32 at) {
  return !HAS_LINES || IS_COLUMNS || IS_INCLUSIVE || !LOAD_IS_GUARDED ||
         at - row_of(c, at) * panel_length(c) < panel.inputs;
}

// A thread that runs out of items takes its last again, which costs less than a test would. The two loops find the
// items in different ways, or a compiler would keep a register for each.
FUNCTION void load_panel(const Context* c, Panel panel) {
  const Route route = route_of(c, panel, panel.inputs);
  const u32 last = route.first + (rounds_of(route) - 1) * route.step;
  ROLLED
  for (u32 at = route.first; at < route.end; at += route.step) {
    Inputs in[LOADS] = {{{0}}};
    UNROLL
    for (u32 k = 0; k < LOADS; ++k)
      fetch_group(c, &in[k], index_of(c, panel, route, least_4(at + k * route.step, last)));
    UNROLL
    for (u32 k = 0; k < LOADS; ++k) {
      if (k != 0) at = least_4(at + route.step, last);
      if (is_wanted(c, panel, at))
        set_slot(c, slot_of(c, route, at), load_item(c, &in[k], 0, index_of(c, panel, route, at)));
    }
  }
}

#ifdef WIDE_OUTPUT

#define PASTED(a, b) a##b
#define JOINED(a, b) PASTED(a, b)

// Whole items from neighbouring lanes would each fill only part of a sector. So their words go back to the slots, and
// neighbouring threads then store neighbouring words.
FUNCTION void store_panel(const Context* c, Panel panel) {
  const Route route = route_of(c, panel, panel.outputs);
  ROLLED
  for (u32 at = route.first; at < route.end; at += route.step) {
    Outputs out = {{0}};
    store_item(c, &out, 0, panel.first + at, get_slot(c, slot_of(c, route, at)));
    UNROLL
    for (u32 w = 0; w < WIDE_WORDS; ++w) plane(c, w)[slot_of(c, route, at)] = out.JOINED(s, WIDE_OUTPUT)[w];
  }
  sync_block();
  GLOBAL u32* const words = (GLOBAL u32*)c->JOINED(buffer, WIDE_OUTPUT) + panel.first * WIDE_WORDS;
  UNROLL_SOME_STORES
  for (u32 word = thread_index(); word < route.end * WIDE_WORDS; word += THREADS)
    words[word] = plane(c, word % WIDE_WORDS)[slot_of(c, route, word / WIDE_WORDS)];
}

#else

FUNCTION void store_panel(const Context* c, Panel panel) {
  const Route route = route_of(c, panel, panel.outputs);
  const u32 rounds = rounds_of(route);
  UNROLL_SOME_STORES
  for (u32 k = 0; k < rounds; ++k) {
    const u32 at = route.first + k * route.step;
    Outputs out = {{0}};
    store_item(c, &out, 0, index_of(c, panel, route, at), get_slot(c, slot_of(c, route, at)));
    flush_group(c, &out, index_of(c, panel, route, at));
  }
}

#endif
