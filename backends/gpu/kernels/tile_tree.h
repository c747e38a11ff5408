// The tree across tiles, in scratch memory, with LANES children to a node. One warp works on it at a time.
//
// For a whole array, a launch takes at most BATCH_TILES tiles and a level keeps only its latest nodes, so the tree has
// the same size for any array. Lines have a tree each, of twice their tiles.

#define UPPER_NODES (BATCH_TILES / LANES > LANES ? BATCH_TILES / LANES : LANES)
// Wide accumulators have no registers to spare for several levels.
#define LEVELS_AT_ONCE (ACC_WORDS <= 4 ? 4 : 1)
#define LEVEL_LANES (LANES / LEVELS_AT_ONCE)

typedef struct {
  u64 line;
  u32 epoch;
} Tree;

FUNCTION u64 ancestor(u64 tile, u32 level) { return tile >> least(LANE_BITS * level, 63); }

#define WORD_STEP (HAS_LINES ? 1 : LANES)

// Where a sibling of `eldest` is. In a whole array's tree, whose upper nodes every block reads, the slots
// that neighbouring lanes read at once are neighbours, so that no sector is asked for twice.
FUNCTION GLOBAL u64* slot_of(const Context* c, Tree tree, u32 level, u64 eldest, u32 sibling) {
  GLOBAL u64* const slots = (GLOBAL u64*)(c->scratch + SCRATCH_TREE);
  const u64 room = 2 * c->header.pieces;
  if (HAS_LINES) return slots + ((tree.line + 1) * room - (room >> level) + eldest + sibling) * ACC_WORDS;
  const u32 node =
      level == 0 ? (u32)eldest % BATCH_TILES : BATCH_TILES + (level - 1) * UPPER_NODES + (u32)eldest % UPPER_NODES;
  return slots + node * ACC_WORDS + (sibling % LEVELS_AT_ONCE * LEVEL_LANES + sibling / LEVELS_AT_ONCE);
}

// Reads a sibling of `eldest` if `is_wanted`, and otherwise gives padding. Returns false if the node has yet to be
// published.
FUNCTION bool try_node(const Context* c, Tree tree, u32 level, u64 eldest, u32 sibling, bool is_wanted, Acc* total) {
  const bool is_fresh = read_tagged(slot_of(c, tree, level, eldest, sibling), WORD_STEP, is_wanted, tree.epoch, total);
  const bool is_of_earlier_launch = !HAS_LINES && eldest + sibling < ancestor(c->header.first, level);
  return is_fresh | is_of_earlier_launch;
}

// Publishes a tile's total, which every lane holds. The last of LANES siblings also publishes their parent.
FUNCTION void publish_tile(const Context* c, Tree tree, u64 index, Acc total) {
  for (u32 level = 0;; ++level, index /= LANES) {
    if (lane() == 0)
      write_tagged(slot_of(c, tree, level, index - index % LANES, (u32)index % LANES), WORD_STEP, tree.epoch, total);
    if (index % LANES != LANES - 1) return;
    Acc elder;
    while (!TOGETHER(try_node(c, tree, level, index - (LANES - 1), lane(), lane() != LANES - 1, &elder)))
      pause_briefly();
    if (lane() != LANES - 1) total = elder;
    total = from_lane(c, sweep_lanes_up(c, total, LANES), LANES - 1);
  }
}

// At each of LEVELS_AT_ONCE levels, finds the aligned blocks among the elder siblings of the tile's ancestor, and keeps
// them in `digits`, largest first. The whole block waits for this, so the levels go side by side, each with a few
// lanes.
FUNCTION void keep_digits(const Context* c, Tree tree, u64 tile, u32 lowest, LOCAL u32* digits) {
  const u32 level = lowest + lane() / LEVEL_LANES;
  const u64 index = ancestor(tile, level);
  const u32 elders = (u32)index % LANES;
  const u32 first = lane() % LEVEL_LANES * LEVELS_AT_ONCE;
  Acc nodes[LEVELS_AT_ONCE];
  for (;; pause_briefly()) {
    bool has_all = true;
    UNROLL
    for (u32 k = 0; k < LEVELS_AT_ONCE; ++k)
      has_all &= try_node(c, tree, level, index - elders, first + k, first + k < elders, &nodes[k]);
    if (TOGETHER(has_all)) break;
  }
  nodes[LEVELS_AT_ONCE - 1] = sweep_lanes_up(c, sweep_items_up(c, nodes, LEVELS_AT_ONCE), LEVEL_LANES);
  UNROLL
  for (u32 k = 0; k < LEVELS_AT_ONCE; ++k) {
    const u32 end = first + k + 1;
    if (is_digit(end, elders)) set_local(digits, count_ones(index - elders + end) - 1, nodes[k]);
  }
}

FUNCTION Prefix fold_digits(const Context* c, Prefix prefix, const LOCAL u32* digits, u32 first, u32 end) {
  for (; first < end; first += LEVELS_AT_ONCE) {
    UNROLL
    for (u32 k = 0; k < LEVELS_AT_ONCE; ++k) {
      const Acc digit = get_local(digits, first + k);  // read before it is known to be one, so that the reads overlap
      if (first + k < end) prefix = extend(c, prefix, digit);
    }
  }
  return prefix;
}

// The prefixes around a tile. Only an inclusive scan needs the tile's own total. It reads only totals, never another
// tile's prefix, so no chain of waits runs through the array.
FUNCTION Bounds bounds_of_tile(const Context* c, Tree tree, u64 tile, Acc total) {
  LOCAL u32* const digits = control(c)->digits + own_line() * MOST_DIGITS * ACC_WORDS;
  ROLLED
  for (u32 level = 0; ancestor(tile, level) != 0; level += LEVELS_AT_ONCE) keep_digits(c, tree, tile, level, digits);
  sync_lanes();

  // The digits that adding 1 would carry through join the tile in one block. The rest start both prefixes.
  const u32 all = count_ones(tile);
  const u32 kept = IS_INCLUSIVE ? count_ones(tile & (tile + 1)) : all;
  const Prefix common = fold_digits(c, first_prefix(c), digits, 0, kept);
  Bounds bounds = {common, total};
  if (IS_INCLUSIVE) {
    ROLLED
    for (u32 k = 0; k < all - kept; ++k) {
      bounds.before = extend(c, bounds.before, get_local(digits, kept + k));
      total = combine(c, get_local(digits, all - 1 - k), total);
    }
    bounds.after = extend(c, common, total).value;
  }
  return bounds;
}
