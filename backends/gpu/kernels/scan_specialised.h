// The single pass with warp specialisation: two more warps, the look-back warps, deal with the other blocks. One
// publishes each tile in the round after it is staged, and the other finds its bounds in the round before it is
// finished. The warps that move the tiles then wait only for their own loads. One such warp is too few: while it waited
// for a tile, it would hold up its own.

// The ticket of the tile that was staged `age` rounds before.
FUNCTION u32 ticket_at(const Context* c, u32 round, u32 age) {
  return round < age ? NO_TILE : control(c)->tickets[(round - age) % KEPT_TICKETS];
}

FUNCTION LOCAL u32* bounds_in(const Context* c, u32 stage) {
  return control(c)->bounds + stage * 2 * WARPS * ACC_WORDS;
}

FUNCTION void publish_staged(const Context* c, u32 epoch, Tile tile, u32 stage) {
  const Tree tree = {tile.line, epoch};
  publish_tile(c, tree, tile.position / TILE_ITEMS, total_of_line(c, stage));
}

FUNCTION void find_bounds_of_warps(const Context* c, u32 epoch, Tile tile, u32 stage) {
  const Tree tree = {tile.line, epoch};
  const Acc node = sweep_warps_up(c, stage);
  const Acc total = IS_INCLUSIVE ? from_lane(c, node, WARPS - 1) : padding();
  const Bounds bounds = sweep_lanes_down(c, node, WARPS, bounds_of_tile(c, tree, tile.position / TILE_ITEMS, total));
  if (lane() < WARPS) set_local(bounds_in(c, stage), 2 * lane(), bounds.before.value);
  if (lane() < WARPS && IS_INCLUSIVE) set_local(bounds_in(c, stage), 2 * lane() + 1, bounds.after);
}

// Finishes the tile that is due, and puts the fresh one in its stage.
FUNCTION void move_tiles(const Context* c, u32 fresh, u32 due, u32 stage, LOCAL u32* next_ticket) {
  const u32 tiles = (u32)c->header.tiles;
  const Tile tile = tile_of(c, fresh);
  const Tile oldest = tile_of(c, due);
  // The fresh tile travels as far as the cache while the sweeps have the registers.
  expect_tile(c, tile);
  Row row;
  if (due < tiles) {
    const Bounds bounds = {{get_local(bounds_in(c, stage), 2 * warp()), oldest.position != 0 || warp() != 0},
                           IS_INCLUSIVE ? get_local(bounds_in(c, stage), 2 * warp() + 1) : padding()};
    sweep_tile_down(c, stage, bounds, sweep_tile_up(c, stage, &row), &row);
  }
  Inputs in[INPUT_GROUPS];
  fetch_tile(c, tile, in);
  if (due < tiles) store_tile(c, oldest, stage, &row);

  // The later a ticket is drawn, the sooner its total follows those of the tickets before it.
  const bool draws = thread_index() == 0 && goes_on(c, fresh);
  const u64 drawn = draws ? fetch_add_alone(ticket_counter(c), 1) : 0;
  if (fresh < tiles) {
    stage_tile(c, tile, in, stage);
    share_warp_total(c, stage, sweep_tile_up(c, stage, &row));
  }
  if (thread_index() == 0) *next_ticket = draws ? ticket_of(c, drawn) : NO_TILE;
}

DEFINE_KERNEL(upsweep_scan, BLOCKS) {
  if (!keeps_tile(c, TILE_ITEMS)) return;
  const u32 tiles = (u32)c->header.tiles;
  // A block that has only one tile has room for just that, and never fills the second stage.
  const u32 stages = c->header.stages < 2 ? 2 : (u32)c->header.stages;
  const u32 epoch = start_drawing(c, is_lone_tile(c));
  const u32 role = exchange(thread_index() / LANES, 0);  // which tells the compiler that a warp's lanes branch alike
  for (u32 round = 0, stage = 0, last_stage = 0;; ++round) {
    const u32 next_stage = stage + 1 == stages ? 0 : stage + 1;
    const u32 next_due = ticket_at(c, round, stages - 1);
    if (role < WARPS) {
      move_tiles(c, ticket_at(c, round, 0), ticket_at(c, round, stages), stage,
                 &control(c)->tickets[(round + 1) % KEPT_TICKETS]);
    } else if (role == WARPS) {
      const u32 newest = ticket_at(c, round, 1);
      if (newest < tiles && !is_lone_tile(c)) publish_staged(c, epoch, tile_of(c, newest), last_stage);
    } else if (next_due < tiles) {
      find_bounds_of_warps(c, epoch, tile_of(c, next_due), next_stage);
    }
    if (round + 1 >= stages && next_due >= tiles) return;
    sync_block();
    last_stage = stage;
    stage = next_stage;
  }
}
