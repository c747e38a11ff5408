// The tree across tiles, in scratch memory, with LANES children to a node. One warp works on it at a time.
//
// Each word of a total travels with the launch's epoch in one 64-bit slot. A reader therefore needs no fence, and the
// slots need no clearing between launches. A launch takes at most BATCH_TILES tiles and a level keeps only its latest
// nodes, so the tree has the same size for any array.

#define UPPER_NODES (BATCH_TILES / LANES > LANES ? BATCH_TILES / LANES : LANES)
// The levels whose nodes are all asked for at once. Wide accumulators have no registers to spare for that.
#define NEAR_LEVELS (ACC_WORDS <= 4 ? 3 : 1)

FUNCTION GLOBAL u64* node_slots(const Context* c, u32 level, u64 index) {
  const u32 node =
      level == 0 ? (u32)index % BATCH_TILES : BATCH_TILES + (level - 1) * UPPER_NODES + (u32)index % UPPER_NODES;
  return (GLOBAL u64*)(c->scratch + SCRATCH_TREE) + node * ACC_WORDS;
}

FUNCTION bool try_node(const Context* c, u32 epoch, u32 level, u64 index, Acc* total) {
  u32 words[ACC_WORDS];
  bool is_current = true;
  UNROLL
  for (u32 w = 0; w < ACC_WORDS; ++w) {
    const u64 slot = load_relaxed(node_slots(c, level, index) + w);
    words[w] = (u32)slot;
    is_current &= (u32)(slot >> 32) == epoch;
  }
  *total = unpack(words, 0);
  const bool is_of_earlier_launch = (index + 1) << (LANE_BITS * level) <= c->header.first;
  return is_current || is_of_earlier_launch;
}

FUNCTION void await_node(const Context* c, u32 epoch, u32 level, u64 index, Acc* total) {
  while (!try_node(c, epoch, level, index, total)) pause_briefly();
}

// Publishes a tile's total, which every lane holds. The last of LANES siblings also publishes their parent.
FUNCTION void publish_tile(const Context* c, u32 epoch, u64 index, Acc total) {
  for (u32 level = 0;; ++level, index /= LANES) {
    if (lane() == 0) {
      u32 words[ACC_WORDS] = {0};
      pack(words, 0, total);
      UNROLL
      for (u32 w = 0; w < ACC_WORDS; ++w) store_relaxed(node_slots(c, level, index) + w, (u64)epoch << 32 | words[w]);
    }
    if (index % LANES != LANES - 1) return;
    if (lane() != LANES - 1) await_node(c, epoch, level, index - (LANES - 1) + lane(), &total);
    total = from_lane(c, sweep_lanes_up(c, total, LANES), LANES - 1);
  }
}

// Folds in the aligned blocks among the elder siblings of the tile's ancestor at `level`. Each lane brings one sibling.
FUNCTION Prefix fold_level(const Context* c, u32 epoch, u64 tile, u32 level, Prefix prefix, Acc sibling, bool has_it) {
  const u64 index = tile >> (LANE_BITS * level);
  const u32 elders = (u32)index % LANES;
  if (elders == 0) return prefix;
  if (lane() < elders && !has_it) await_node(c, epoch, level, index - elders + lane(), &sibling);
  const Acc node = sweep_lanes_up(c, sibling, LANES);
  UNROLL
  for (u32 bit = LANE_BITS; bit > 0; --bit) {
    const u32 high = elders >> (bit - 1);
    if ((high & 1) != 0) prefix = extend(c, prefix, from_lane(c, node, (high << (bit - 1)) - 1));
  }
  return prefix;
}

// The prefix before a tile. It reads only totals, never another tile's prefix, so no chain of waits runs through the
// array.
FUNCTION Acc prefix_before_tile(const Context* c, u32 epoch, u64 tile) {
  Acc siblings[NEAR_LEVELS];
  bool has_sibling[NEAR_LEVELS];
  UNROLL
  for (u32 level = 0; level < NEAR_LEVELS; ++level) {
    const u64 index = tile >> (LANE_BITS * level);
    const u32 elders = (u32)index % LANES;
    siblings[level] = padding();
    has_sibling[level] = lane() < elders && try_node(c, epoch, level, index - elders + lane(), &siblings[level]);
  }
  Prefix prefix = first_prefix(c);
  u32 levels = NEAR_LEVELS;
  while (tile >> (LANE_BITS * levels) != 0) ++levels;
  for (; levels > NEAR_LEVELS; --levels) prefix = fold_level(c, epoch, tile, levels - 1, prefix, padding(), false);
  UNROLL
  for (u32 level = NEAR_LEVELS; level > 0; --level) {
    prefix = fold_level(c, epoch, tile, level - 1, prefix, siblings[level - 1], has_sibling[level - 1]);
  }
  return prefix.value;
}
