// The tree across tiles, in scratch memory, with LANES children to a node. One warp works on it at a time.
//
// Each word of a total travels with the launch's epoch in one 64-bit slot. A reader therefore needs no fence, and the
// slots need no clearing between launches. For a whole array, a launch takes at most BATCH_TILES tiles and a level
// keeps only its latest nodes, so the tree has the same size for any array. Lines have a tree each, of twice their
// tiles.

#define UPPER_NODES (BATCH_TILES / LANES > LANES ? BATCH_TILES / LANES : LANES)
// Wide accumulators have no registers to spare for several levels.
#define LEVELS_AT_ONCE (ACC_WORDS <= 4 ? 3 : 1)
#ifndef LONGEST_PAUSE
#define LONGEST_PAUSE 8
#endif

typedef struct {
  u64 line;
  u32 epoch;
} Tree;

FUNCTION GLOBAL u64* node_slots(const Context* c, Tree tree, u32 level, u64 index) {
  GLOBAL u64* const slots = (GLOBAL u64*)(c->scratch + SCRATCH_TREE);
  const u64 room = 2 * c->header.pieces;
  if (HAS_LINES) return slots + ((tree.line + 1) * room - (room >> level) + index) * ACC_WORDS;
  const u32 node =
      level == 0 ? (u32)index % BATCH_TILES : BATCH_TILES + (level - 1) * UPPER_NODES + (u32)index % UPPER_NODES;
  return slots + node * ACC_WORDS;
}

// Reads a node if `is_wanted`, and otherwise gives padding. Returns false if the node has yet to be published.
FUNCTION bool try_node(const Context* c, Tree tree, u32 level, u64 index, bool is_wanted, Acc* total) {
  u32 words[ACC_WORDS];
  u32 stale = 0;
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) {
    const u64 slot = is_wanted ? load_relaxed(node_slots(c, tree, level, index) + w) : (u64)tree.epoch << 32;
    words[w] = (u32)slot;
    stale |= (u32)(slot >> 32) ^ tree.epoch;
  }
  *total = unpack(words, 0);
  const bool is_of_earlier_launch = index < c->header.first >> (LANE_BITS * level);
  return (stale == 0) | is_of_earlier_launch;
}

// Waits longer each time. Every block may be asking for the same node, and that would hold up the one that writes it.
FUNCTION void back_off(u32* units) {
  pause_for(*units);
  if (*units < LONGEST_PAUSE) *units *= 2;
}

// Publishes a tile's total, which every lane holds. The last of LANES siblings also publishes their parent.
FUNCTION void publish_tile(const Context* c, Tree tree, u64 index, Acc total) {
  for (u32 level = 0;; ++level, index /= LANES) {
    if (lane() == 0) {
      u32 words[ACC_WORDS] = {0};
      pack(words, 0, total);
      UNROLL
      for (u32 w = 0; w < ACC_WORDS; ++w)
        store_relaxed(node_slots(c, tree, level, index) + w, (u64)tree.epoch << 32 | words[w]);
    }
    if (index % LANES != LANES - 1) return;
    Acc elder;
    u32 pause = 1;
    while (!try_node(c, tree, level, index - (LANES - 1) + lane(), lane() != LANES - 1, &elder)) back_off(&pause);
    if (lane() != LANES - 1) total = elder;
    total = from_lane(c, sweep_lanes_up(c, total, LANES), LANES - 1);
  }
}

// At each of LEVELS_AT_ONCE levels, folds in the aligned blocks among the elder siblings of the tile's ancestor. Each
// lane brings one sibling. The whole block waits for this, so it has no branch that would keep the levels in turn.
FUNCTION Prefix fold_levels(const Context* c, Tree tree, u64 tile, u32 lowest, Prefix prefix) {
  Acc nodes[LEVELS_AT_ONCE];
  for (u32 pause = 1;; back_off(&pause)) {
    bool has_all = true;
    UNROLL
    for (u32 l = 0; l < LEVELS_AT_ONCE; ++l) {
      const u64 index = tile >> (LANE_BITS * (lowest + l));
      has_all &= try_node(c, tree, lowest + l, index - index % LANES + lane(), lane() < index % LANES, &nodes[l]);
    }
    if (has_all) break;
  }
  UNROLL
  for (u32 l = 0; l < LEVELS_AT_ONCE; ++l) nodes[l] = sweep_lanes_up(c, nodes[l], LANES);
  // The digits are found by comparing. Given this many tests of single bits, ptxas 13 runs out of predicate registers.
  const u32 elders = (u32)(tile >> (LANE_BITS * lowest)) % (1U << (LEVELS_AT_ONCE * LANE_BITS));
  u32 rest = elders;
  UNROLL
  for (u32 bit = LEVELS_AT_ONCE * LANE_BITS; bit > 0; --bit) {
    const u32 length = 1U << (bit - 1);
    const Acc block = from_lane(c, nodes[(bit - 1) / LANE_BITS], (elders / length << ((bit - 1) % LANE_BITS)) - 1);
    if (rest >= length) {
      rest -= length;
      prefix = extend(c, prefix, block);
    }
  }
  return prefix;
}

// The prefix before a tile. It reads only totals, never another tile's prefix, so no chain of waits runs through the
// array.
FUNCTION Acc prefix_before_tile(const Context* c, Tree tree, u64 tile) {
  Prefix prefix = first_prefix(c);
  u32 level = 0;
  while (tile >> (LANE_BITS * level) != 0) level += LEVELS_AT_ONCE;
  ROLLED
  for (; level != 0; level -= LEVELS_AT_ONCE) prefix = fold_levels(c, tree, tile, level - LEVELS_AT_ONCE, prefix);
  return prefix.value;
}
