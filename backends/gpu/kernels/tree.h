// The tree across one thread's items and across the lanes of a warp. Sweeping up leaves at each position the total of
// the largest aligned block that ends there. Sweeping down turns those into the prefixes that end there.

// The start of a block's shared memory. Staged tiles follow, from CONTROL_BYTES on.
typedef struct {
  u32 exchange[HAS_EXCHANGE ? 1 : LANES * ACC_WORDS];
  u32 digits[CONTROL_DIGITS * ACC_WORDS];
  u32 pending[CONTROL_PENDING * ACC_WORDS];
  u32 warp_totals[STAGES * WARPS * ACC_WORDS];
  u32 totals[STAGES * TILE_LINES * ACC_WORDS];
  u32 bounds[2 * CONTROL_BOUNDS * ACC_WORDS];
  u32 staged[STAGES];
  u32 tickets[KEPT_TICKETS];
  u32 epoch;
  u32 is_last;
  u16 lists[LIST_ITEMS == 0 ? 1 : WARPS * LIST_ITEMS];
} Control;

typedef char ControlFits[sizeof(Control) <= CONTROL_BYTES ? 1 : -1];

FUNCTION LOCAL Control* control(const Context* c) { return (LOCAL Control*)c->arena; }

FUNCTION Acc padding(void) {
  const u32 words[ACC_WORDS] = {0};
  return unpack(words);
}

// By words, as a compiler may turn a choice of structs into one of addresses.
FUNCTION Acc either(bool is_first, Acc first, Acc second) {
  u32 words[2][ACC_WORDS] = {{0}};
  pack(words[0], first);
  pack(words[1], second);
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) words[0][w] = is_first ? words[0][w] : words[1][w];
  return unpack(words[0]);
}

// Defines reading and writing item `index` of an array of accumulators, each a whole number of words.
#define DEFINE_ARRAY(space, SPACE)                                               \
  FUNCTION Acc get_##space(const SPACE u32* array, u32 index) {                  \
    u32 words[ACC_WORDS];                                                        \
    UNROLL                                                                       \
    for (u32 w = 0; w < ACC_WORDS; ++w) words[w] = array[index * ACC_WORDS + w]; \
    return unpack(words);                                                        \
  }                                                                              \
  FUNCTION void set_##space(SPACE u32* array, u32 index, Acc value) {            \
    u32 words[ACC_WORDS] = {0};                                                  \
    pack(words, value);                                                          \
    UNROLL                                                                       \
    for (u32 w = 0; w < ACC_WORDS; ++w) array[index * ACC_WORDS + w] = words[w]; \
  }

DEFINE_ARRAY(local, LOCAL)
// Volatile, as another block may have written it during this launch.
DEFINE_ARRAY(global, volatile GLOBAL)

FUNCTION volatile GLOBAL u32* scratch_array(const Context* c, u64 offset) {
  return (volatile GLOBAL u32*)(c->scratch + offset);
}

// A prefix that may be of nothing: with no init, there is none before the first item.
typedef struct {
  Acc value;
  AccTruth exists;  // a bool, or an integer that leaves no padding
} Prefix;

FUNCTION Prefix first_prefix(const Context* c) {
  const Prefix prefix = {seed(c), FOLDS_INIT};
  return prefix;
}

FUNCTION Prefix extend(const Context* c, Prefix prefix, Acc total) {
  if (FOLDS_INIT || prefix.exists) total = combine(c, prefix.value, total);
  const Prefix longer = {total, true};
  return longer;
}

// A stretch is summed up by its "digits": for each binary digit of its length, the total of the aligned block that the
// digit stands for. Says whether the largest aligned block that ends at `end` is one of those, among `count` pieces.
FUNCTION bool is_digit(u32 end, u32 count) { return end <= count && count - end < (end & (0 - end)); }

// `node` is the total of that block, whose pieces have 2^height items.
FUNCTION void keep_if_digit(LOCAL u32* digits, Acc node, u32 end, u32 count, u32 height) {
  if (is_digit(end, count)) set_local(digits, height + lowest_bit(end), node);
}

// Every lane of the warp must call this. Without lane exchange a block is one warp, and goes through shared memory.
FUNCTION Acc from_lane(const Context* c, Acc value, u32 source) {
#if LANES == 1
  return value;
#else
  u32 words[ACC_WORDS] = {0};
  pack(words, value);
#if HAS_EXCHANGE
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) words[w] = exchange(words[w], source);
#else
  sync_block();
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) control(c)->exchange[w * LANES + lane()] = words[w];
  sync_block();
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) words[w] = control(c)->exchange[w * LANES + source % LANES];
#endif
  return unpack(words);
#endif
}

// With HAS_FLAGS, field 0 of Acc is a mark, as ir::Marking describes. A thread's items in a tile have no marks, but one
// word of flags between them.
typedef struct {
  bool are_apart;
  u32 bits;
} Flags;

FUNCTION u32 lowest_bits(u32 count) { return count < 32 ? (1U << count) - 1 : 0xFFFFFFFFU; }

// Extends what comes before item `start` with the node for the items from there to `end`.
FUNCTION Acc extend_within(const Context* c, Prefix left, Acc right, Flags flags, u32 start, u32 end) {
#if HAS_FLAGS
  if (flags.are_apart) {
    if (start != 0) left.value.field0 = 0;
    right.field0 = (flags.bits & lowest_bits(end - 1) & ~lowest_bits(start == 0 ? 0 : start - 1)) != 0 ? 2 : 0;
  }
#endif
  return extend(c, left, right).value;
}

// Returns the total. `count` is a power of two, at most 128.
FUNCTION Acc sweep_flagged_up(const Context* c, Acc* items, u32 count, Flags flags) {
  UNROLL
  for (u32 end = 2; end <= count; end += 2) {
    UNROLL
    for (u32 level = 0; level < 7; ++level) {
      if (end % (2U << level) == 0) {
        const Prefix left = {items[end - 1 - (1U << level)], true};
        items[end - 1] = extend_within(c, left, items[end - 1], flags, end - (1U << level), end);
      }
    }
  }
  return items[count - 1];
}

// Leaves the last item alone: its prefix comes from further up the tree.
FUNCTION void sweep_flagged_down(const Context* c, Acc* items, u32 count, Flags flags, Prefix before) {
  UNROLL
  for (u32 end = 1; end < count; ++end) {
    const u32 start = end & (end - 1);
    Prefix left = before;
    if (start != 0) left.value = items[start - 1], left.exists = true;
    items[end - 1] = extend_within(c, left, items[end - 1], flags, start, end);
  }
}

FUNCTION Acc sweep_items_up(const Context* c, Acc* items, u32 count) {
  const Flags none = {false, 0};
  return sweep_flagged_up(c, items, count, none);
}

FUNCTION void sweep_items_down(const Context* c, Acc* items, u32 count, Prefix before) {
  const Flags none = {false, 0};
  sweep_flagged_down(c, items, count, none, before);
}

// Across each team of `width` lanes.
FUNCTION Acc sweep_lanes_up(const Context* c, Acc node, u32 width) {
  UNROLL
  for (u32 level = 0; level < LANE_BITS; ++level) {
    const u32 step = 1U << level;
    if (step < width) {
      const Acc left = from_lane(c, node, lane() - step);
      if ((lane() + 1) % (2 * step) == 0) node = combine(c, left, node);
    }
  }
  return node;
}

// Sweeps up `count` runs of `width` leaves, across each `count` lanes of a team that wide. A lane starts with a node of
// each run. Where two lanes meet, one goes on with the even runs and the other with the odd. So the runs come to lie in
// neighbouring lanes, for little more than one exchange each.
FUNCTION Acc total_runs(const Context* c, Acc* nodes, u32 count, u32 width) {
  UNROLL
  for (u32 level = 0; level < LANE_BITS; ++level) {
    if (1U << level >= width) continue;
    const bool is_right = (lane() >> level & 1) != 0;
    const u32 held = count >> level;
    UNROLL
    for (u32 n = 0; n < count; n += 2) {
      if (n == 0 || n < held) {
        const Acc even = nodes[n];
        const Acc odd = held < 2 ? even : nodes[(n + 1) % count];
        const Acc other = from_lane(c, either(is_right, even, odd), lane() ^ 1U << level);
        nodes[n / 2] = combine(c, either(is_right, other, even), either(is_right, odd, other));
      }
    }
  }
  return sweep_lanes_up(c, nodes[0], count);
}

// The prefixes on the two sides of a tile, a warp's part of it, or a thread's. An exclusive scan needs no `after`.
typedef struct {
  Prefix before;
  Acc after;
} Bounds;

// From the bounds of a team of `width` lanes, gives each lane its own.
FUNCTION Bounds sweep_lanes_down(const Context* c, Acc node, u32 width, Bounds bounds) {
  UNROLL
  for (u32 level = LANE_BITS; level > 0; --level) {
    const u32 step = 1U << (level - 1);
    if (step < width) {
      Prefix left = {from_lane(c, node, lane() - step), true};
      if (lane() % width + 1 == step) left = bounds.before;
      if ((lane() + 1) % (2 * step) == step) node = extend(c, left, node).value;
    }
  }
  if (width > 1) {
    const Prefix left = {from_lane(c, node, lane() - 1), true};
    if (lane() % width != 0) bounds.before = left;
    if (lane() % width != width - 1) bounds.after = node;
  }
  return bounds;
}

// A block takes TILE_LINES lines at once, each with its share of the warps.
#define LINE_WARPS (WARPS / TILE_LINES)

FUNCTION u32 own_line(void) { return TILE_LINES == 1 ? 0 : warp() / LINE_WARPS; }

// The tree across the warps of a line, which each warp works out for itself. Lane LINE_WARPS - 1 gets the total.
FUNCTION Acc sweep_warps_up(const Context* c, u32 stage) {
  const u32 first = stage * WARPS + own_line() * LINE_WARPS;
  return sweep_lanes_up(c, get_local(control(c)->warp_totals, first + lane() % LINE_WARPS), LINE_WARPS);
}

FUNCTION Acc total_of_line(const Context* c, u32 stage) {
  return from_lane(c, sweep_warps_up(c, stage), LINE_WARPS - 1);
}
